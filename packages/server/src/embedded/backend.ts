import type { Logger } from 'pino'
import type { Backend } from '../backend.ts'
import { systemClock } from '../clock.ts'
import { messageOf, StartError } from '../errors.ts'
import type { Clock, Peers } from '../ports.ts'
import { Database } from './database.ts'
import { EmbeddedJournal } from './journal.ts'
import { embeddedRecords } from './records.ts'

const noPeers: Peers = {
  holders: async () => [],
  fetch: async () => null,
  register(): void {},
  deregister(): void {},
}

/** Everything in one SQLite file, for one process. @throws StartError */
export async function openEmbedded(
  dataDir: string,
  logger: Logger,
  clock: Pick<Clock, 'date'> = systemClock,
): Promise<Backend> {
  const database = await Database.open(dataDir, logger)
  const records = await embeddedRecords(database, clock).catch(async (cause) => {
    await database.close()
    throw new StartError(`the data folder ${dataDir} cannot be read: ${messageOf(cause)}`, { cause })
  })
  return {
    ...records,
    journal: new EmbeddedJournal(database),
    snapshots: {
      read: (room, known) => database.call('readSnapshot', room, known),
      write: (room, bytes, expected) => database.call('writeSnapshot', room, bytes, expected),
    },
    peers: noPeers,
    close: () => database.close(),
  }
}
