import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { startWorld } from './world.ts'

const SCRIPT = `
  import { SymphonyClient } from '@symphony/client'
  import { WebSocket } from 'ws'

  const client = new SymphonyClient(process.argv[1], { WebSocket })
  client.enter('room').newText('t').insert(0, 'from a script')
  client.leave('room')
`

test('P1, P7: a script on the built SDK sends its edits after leaving, and then exits by itself', async () => {
  const world = await startWorld({ clientOptions: { WebSocket } })
  // Shorter than the 30 s for which a left room keeps trying.
  const options = { cwd: import.meta.dirname, timeout: 25_000 }
  await promisify(execFile)(process.execPath, ['--input-type=module', '--eval', SCRIPT, world.url], options)
  expect((await world.join()).room.newText('t').toString()).toBe('from a script')
})
