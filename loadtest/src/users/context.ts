import type { Plan } from '../plan.ts'
import type { Meter } from '../results/meter.ts'
import type { Scheduler } from './scheduler.ts'
import type { Mint } from './tokens.ts'

/** What a worker's users share. */
export interface Context {
  plan: Plan
  /** Milliseconds since the run began, the same in every worker. */
  now(): number
  scheduler: Scheduler
  meter: Meter
  mint: Mint
}
