import type { Logger } from 'pino'
import type { Backend } from '../backend.ts'
import type { Peers } from '../ports.ts'
import { Database } from './database.ts'
import { EmbeddedJournal } from './journal.ts'

const noPeers: Peers = {
  holders: async () => [],
  fetch: async () => null,
  register(): void {},
  deregister(): void {},
}

/** Everything in one SQLite file, for one process. @throws StartError */
export async function openEmbedded(dataDir: string, logger: Logger): Promise<Backend> {
  const database = await Database.open(dataDir, logger)
  return {
    journal: new EmbeddedJournal(database),
    snapshots: {
      read: (room, known) => database.call('readSnapshot', room, known),
      write: (room, bytes, expected) => database.call('writeSnapshot', room, bytes, expected),
    },
    peers: noPeers,
    close: () => database.close(),
  }
}
