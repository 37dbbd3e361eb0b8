import type { Plan, Share } from './plan.ts'
import type { Reading } from './results/meter.ts'

export interface Start {
  type: 'start'
  plan: Plan
  share: Share
  secret: string | undefined
  /** The run's time zero, on the machine's clock. */
  originMs: number
}

export type ToWorker = Start | { type: 'check' } | { type: 'finish' }

export type Stage = 'ready' | 'settled' | 'checked'

export type FromWorker = { type: Stage } | { type: 'reading'; step: number; reading: Reading }
