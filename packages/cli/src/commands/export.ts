import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { SymphonyError } from '@symphony/node'
import { stop } from '../backup/failures.ts'
import { pathOf } from '../backup/file-names.ts'
import { ignoresCase, writeAtomically } from '../backup/folder.ts'
import { connect, count, transfer } from '../backup/transfer.ts'
import type { BackupSettings, Settings } from '../settings/table.ts'

const PAGE = { limit: 1000 }

export async function run(settings: BackupSettings & Pick<Settings, 'escapeCapitals'>, folder: string): Promise<void> {
  const symphony = connect(settings)
  const total = await count(symphony.storedRooms(PAGE)).catch(stop)
  await mkdir(folder, { recursive: true }).catch(stop)
  const escapeCapitals = (await ignoresCase(folder).catch(stop)) || settings.escapeCapitals

  await transfer({
    verb: 'Exported',
    total,
    items: symphony.storedRooms(PAGE),
    concurrency: settings.concurrency,
    nameOf: ({ id }) => id,
    async move({ id }) {
      try {
        const update = await symphony.getUpdate(id)
        await writeAtomically(join(folder, ...pathOf(id, escapeCapitals)), update)
        return update.length
      } catch (error) {
        if (!(error instanceof SymphonyError)) throw error
        if (error.code === 'room_deleted') return { ignored: 'the room is deleted' }
        if (error.code === 'room_not_found') return { ignored: 'nothing is stored in it' }
        throw error
      }
    },
  })
}
