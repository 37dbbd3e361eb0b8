import { type ChildProcess, fork } from 'node:child_process'
import { createRequire } from 'node:module'
import type { FromWorker, Stage, ToWorker } from './messages.ts'
import type { Reading } from './results/meter.ts'

const FINISH_TIMEOUT_MS = 15_000

/** The parent's end of a worker. */
export class WorkerProcess {
  /** Says how it ended. */
  readonly ended: Promise<string>
  readonly #child: ChildProcess
  readonly #waiting = new Map<Stage, () => void>()

  constructor(onReading: (step: number, reading: Reading) => void) {
    const script = createRequire(import.meta.url).resolve('@symphony/loadtest/worker')
    // The parent's stdout is kept for the result.
    this.#child = fork(script, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] })
    this.#child.on('message', (message: FromWorker) => {
      if (message.type === 'reading') onReading(message.step, message.reading)
      else this.#waiting.get(message.type)?.()
    })
    this.ended = new Promise((resolve) => {
      this.#child.on('error', (error) => resolve(error.message))
      this.#child.on('close', (code, signal) => resolve(signal ?? `exit code ${code}`))
    })
  }

  /** To be called before the worker can get there. */
  reaches(stage: Stage): Promise<void> {
    return new Promise((resolve) => this.#waiting.set(stage, resolve))
  }

  tell(message: ToWorker): void {
    // A worker that cannot be told has ended, which `ended` reports.
    this.#child.send(message, () => {})
  }

  async finish(): Promise<void> {
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), FINISH_TIMEOUT_MS)
    this.tell({ type: 'finish' })
    await this.ended
    clearTimeout(timer)
  }
}
