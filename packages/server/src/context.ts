import { EventEmitter } from 'node:events'
import pLimit, { type LimitFunction } from 'p-limit'
import type { ServerEvents } from './events.ts'
import type { Limits, Timings } from './limits.ts'
import type { Clock, Stores } from './ports.ts'
import { Ticker } from './room/ticker.ts'

/** Each holds an encoded document in memory while it waits for the store. */
const CHECKPOINTS_AT_ONCE = 16

/** What all of one server's rooms share. */
export interface Context extends Stores {
  clock: Clock
  limits: Limits
  timings: Timings
  events: ServerEvents
  ticker: Ticker
  checkpointSlot: LimitFunction
  /** How many connections are resting because they used more than their share of the processor. */
  resting: number
  /** Set once the server has let go of its rooms. Background work that is still trying gives up. */
  isStopped: boolean
}

export function createContext(stores: Stores, clock: Clock, limits: Limits, timings: Timings): Context {
  const events: ServerEvents = new EventEmitter()
  const ticker = new Ticker(clock)
  return {
    ...stores,
    clock,
    limits,
    timings,
    events,
    ticker,
    checkpointSlot: pLimit(CHECKPOINTS_AT_ONCE),
    resting: 0,
    isStopped: false,
  }
}
