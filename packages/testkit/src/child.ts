import { type ChildProcess, spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { afterExit } from './after-exit.ts'
import { until } from './until.ts'

const MAX_OUTPUT_CHARACTERS = 256 * 1024
/** Longer than a server may drain, or a busy machine would turn a stop into a crash. */
const STOP_GRACE_MS = 35_000

export interface Exit {
  code: number | null
  signal: NodeJS.Signals | null
}

export interface ChildOptions {
  /** The whole environment; by default, this process's. */
  env?: NodeJS.ProcessEnv
  cwd?: string
  uid?: number
  gid?: number
  /** Gets each line that it writes. */
  onLine?: (line: string) => void
  /** What it is sent if it still runs when this process ends. */
  lastSignal?: 'KILL' | 'QUIT'
}

/** Each running program's last signal and process group, as `KILL:-123`. */
const running = new Set<string>()
let tellShell: ((running: string) => void) | undefined

/** Gives the function that calls it off. One shell serves all programs, since a fork of a test's process is costly. */
function signalAfterExit(group: number, signal: string): () => void {
  const tell = (): void => {
    tellShell ??= afterExit('IFS=" :"; set -- $1; while [ $# -gt 0 ]; do kill -s "$1" -- "$2"; shift 2; done')
    tellShell([...running].join(' '))
  }
  const entry = `${signal}:${group}`
  running.add(entry)
  tell()
  return () => {
    running.delete(entry)
    tell()
  }
}

/** A running program. Neither it nor what it starts outlives this process. */
export class Child {
  /** Resolves once the program has ended and all of its output is read. */
  readonly exited: Promise<Exit>
  readonly #process: ChildProcess
  readonly #commandLine: string
  #output = ''
  #running = true

  constructor(
    command: string,
    args: readonly string[],
    { onLine, lastSignal = 'KILL', ...options }: ChildOptions = {},
  ) {
    this.#commandLine = [command, ...args].join(' ')
    // Detached, it leads a process group, through which its own children can be reached.
    const child = spawn(command, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] })
    this.#process = child
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', this.#capture)
    if (onLine) for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', onLine)
    child.on('error', (error) => this.#capture(`${error.message}\n`))
    if (child.pid !== undefined) {
      const group = -child.pid
      const callOff = signalAfterExit(group, lastSignal)
      child.once('exit', () => {
        killGroup(group)
        callOff()
      })
    }
    this.exited = new Promise((resolve) => {
      child.once('close', (code, signal) => {
        this.#running = false
        resolve({ code, signal })
      })
    })
  }

  get pid(): number {
    if (this.#process.pid === undefined) throw new Error(`${this.#commandLine} did not start`)
    return this.#process.pid
  }

  /** The latest of what it wrote to stdout and stderr. */
  output(): string {
    return this.#output
  }

  /** Waits until `ready` holds. If it never does, the program is ended and the error shows its output. */
  async waitUntil(ready: (child: Child) => boolean | Promise<boolean>, timeoutMs?: number): Promise<void> {
    const check = async (): Promise<boolean> => {
      if (!this.#running) throw new Error('It ended')
      return ready(this)
    }
    try {
      await until('it', check, timeoutMs)
    } catch (cause) {
      await this.kill()
      throw new Error(`${this.#commandLine} did not become ready:\n${this.#output}`, { cause })
    }
  }

  /** Sends a signal, and waits for the program to end. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<Exit> {
    if (this.#process.pid !== undefined) this.#process.kill(signal)
    return this.exited
  }

  /** Asks the program to end, and kills it if it takes too long. */
  async stop(): Promise<Exit> {
    const timer = setTimeout(() => this.kill(), STOP_GRACE_MS)
    const exit = await this.kill('SIGTERM')
    clearTimeout(timer)
    return exit
  }

  readonly #capture = (text: string): void => {
    this.#output = (this.#output + text).slice(-MAX_OUTPUT_CHARACTERS)
  }
}

function killGroup(group: number): void {
  try {
    process.kill(group, 'SIGKILL')
  } catch {
    // The usual case: the program left nothing behind.
  }
}

/** Starts a program, and waits until it is ready. */
export async function start(
  command: string,
  args: readonly string[],
  { ready, timeoutMs, ...options }: ChildOptions & { ready: Parameters<Child['waitUntil']>[0]; timeoutMs?: number },
): Promise<Child> {
  const child = new Child(command, args, options)
  await child.waitUntil(ready, timeoutMs)
  return child
}
