import { tempDir } from '@symphony/testkit'
import { pino } from 'pino'
import { describe, onTestFinished } from 'vitest'
import { peersContract } from '../testing/contracts/peers.ts'
import { snapshotsContract } from '../testing/contracts/snapshots.ts'
import { openEmbedded } from './backend.ts'

async function open() {
  const backend = await openEmbedded(tempDir(), pino({ enabled: false }))
  onTestFinished(() => backend.close())
  return backend
}

describe('snapshots', () => snapshotsContract(async () => (await open()).snapshots))
describe('peers', () => peersContract(open, { shared: false }))
