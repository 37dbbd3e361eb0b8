import { createContext, Script } from 'node:vm'
import { Refusal } from '../errors.ts'

/** Smaller updates run unwatched, since a watch costs a thread. */
const WATCH_FROM_STEPS = 2000
/** Several times what a real update takes on a busy server. */
const BASE_MS = 500
const MS_PER_STEP = 0.04
const MAX_MS = 20_000

const script = new Script('work()')
let sandbox: { work?: () => unknown } | undefined

/**
 * Yjs takes quadratic time over some updates, such as many splits of one client's structs or many rivals for one
 * place. This cuts `work` off once it has had far more than its size calls for; `finally` blocks in it do not run.
 */
export function inLinearTime<T>(steps: number, work: () => T): T {
  if (steps < WATCH_FROM_STEPS) return work()
  sandbox ??= createContext({})
  sandbox.work = work
  try {
    return script.runInContext(sandbox, { timeout: Math.ceil(Math.min(MAX_MS, BASE_MS + steps * MS_PER_STEP)) })
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
    // The server may only have been busy, so the client keeps its copy and tries again.
    throw timedOut ? new Refusal('unavailable', 'the update is past the limit on time to apply') : error
  } finally {
    sandbox.work = undefined
  }
}
