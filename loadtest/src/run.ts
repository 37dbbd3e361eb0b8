import { clockFrom, machineMs } from './clock.ts'
import { endMs, type LoadTestOptions, type Plan, planFor, sharesOf } from './plan.ts'
import { Collector } from './results/collector.ts'
import { conclude } from './results/conclude.ts'
import type { Result, Sample } from './results/result.ts'
import { deleteRooms, probe } from './servers.ts'
import { WorkerProcess } from './worker-process.ts'

/** For the workers to lay out their users before the first is due. */
const HEAD_START_MS = 300

export type Progress =
  { phase: 'ramp' | 'load' | 'check'; second: number; stepSeconds: number; sample: Sample } | { phase: 'delete' }

export interface RunOptions extends LoadTestOptions {
  /** Ends the load early. The rooms are still deleted, and there is still a result. */
  signal?: AbortSignal
  onProgress?(progress: Progress): void
}

function phaseAt(plan: Plan, second: number): 'ramp' | 'load' | 'check' {
  if (second <= plan.rampSeconds) return 'ramp'
  return second * 1000 <= endMs(plan) ? 'load' : 'check'
}

function interruption(signal: AbortSignal | undefined): Promise<string> {
  return new Promise((resolve) => {
    const interrupt = () => resolve('it was interrupted')
    if (signal?.aborted) interrupt()
    signal?.addEventListener('abort', interrupt, { once: true })
  })
}

/** @throws LoadTestError if the options do not fit together, or a server cannot be reached at the start */
export async function runLoadTest({ signal, onProgress, ...options }: RunOptions): Promise<Result> {
  const { secret } = options
  const plan = planFor(options)
  await probe(plan, secret)

  const shares = sharesOf(plan)
  const collector = new Collector(plan, shares.length, (second, sample) =>
    onProgress?.({ phase: phaseAt(plan, second), second, stepSeconds: plan.stepSeconds, sample }),
  )
  const workers = shares.map((share) => ({ share, process: new WorkerProcess(collector.add) }))
  const trouble = Promise.race([
    interruption(signal),
    ...workers.map(({ process }) => process.ended.then((how) => `a worker ended with ${how}`)),
  ])
  /** Gives null once all workers have done it, or else what came in between. */
  const everyWorker = (step: (worker: (typeof workers)[number]) => Promise<void>) =>
    Promise.race([trouble, Promise.all(workers.map(step)).then(() => null)])

  let cutShort = await everyWorker(({ process }) => process.reaches('ready'))
  const originMs = machineMs() + HEAD_START_MS
  collector.startedAt = Date.now() + HEAD_START_MS
  cutShort ??= await everyWorker(({ process, share }) => {
    process.tell({ type: 'start', plan, share, secret, originMs })
    return process.reaches('settled')
  })
  // A crowd spans the workers, so none may check before all have settled.
  cutShort ??= await everyWorker(({ process }) => {
    process.tell({ type: 'check' })
    return process.reaches('checked')
  })
  await Promise.all(workers.map(({ process }) => process.finish()))

  onProgress?.({ phase: 'delete' })
  const roomsLeft = await deleteRooms(plan, secret, clockFrom(originMs)())
  return conclude(collector.measurements({ cutShort, roomsLeft }), plan.maxP99Ms)
}
