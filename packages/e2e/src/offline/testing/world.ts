import { expect } from 'vitest'
import { testSite } from '../../access/site.ts'
import { lineTo } from '../../testing/harness.ts'

/** A server, a line to it that can be cut, and a browser that is in no room yet. */
export const worldOf =
  (newProfile) =>
  async (serverOptions = {}) => {
    const server = await testSite({ auth: 'off', secret: undefined, ...serverOptions })
    const line = await lineTo(server)
    const recreate = async () => {
      expect((await server.api('rooms/room', null, { method: 'DELETE' })).ok).toBe(true)
      expect((await server.api('rooms/room', null, { method: 'PUT' })).status).toBe(201)
    }
    return { server, line, recreate, ...(await newProfile()) }
  }

/** Leaves behind a copy with "stored" saved, " unsaved" not, and the line cut. */
export async function leaveUnsaved({ tab, line }, options = {}) {
  const ada = await tab({ ...line, ...options })
  await ada.textWhen('synced')
  await ada.type('stored')
  await ada.textWhen('saved')
  line.cut()
  await ada.until(() => room.status === 'reconnecting')
  await ada.type(' unsaved')
  await ada.close()
}
