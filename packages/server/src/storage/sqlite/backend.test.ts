import { tempDir } from '@symphony/testkit'
import { pino } from 'pino'
import { describe, expect, onTestFinished, test } from 'vitest'
import { snapshotsContract } from '../../testing/contracts/snapshots.ts'
import { openEmbedded } from './backend.ts'

async function open() {
  const backend = await openEmbedded(tempDir(), pino({ enabled: false }))
  onTestFinished(() => backend.close())
  return backend
}

describe('snapshots', () => snapshotsContract(async () => (await open()).snapshots))

test('a server on the embedded store has no peers to ask', async () => {
  expect((await open()).peers).toBeNull()
})
