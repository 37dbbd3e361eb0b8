import { tempDir } from '@symphony/testkit'
import { pino } from 'pino'
import { onTestFinished } from 'vitest'
import { journalContract } from '../../testing/contracts/journal.ts'
import { openEmbedded } from './backend.ts'

journalContract(async () => {
  const backend = await openEmbedded(tempDir(), pino({ enabled: false }))
  onTestFinished(() => backend.close())
  // Nothing in it depends on time.
  return { journal: backend.journal, age() {} }
})
