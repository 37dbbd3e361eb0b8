const REDRAW_MS = 100
const LINE_MS = 5000
const BAR_WIDTH = 24
const CLEAR_LINE = '\r\x1b[K'

interface Output {
  isTTY?: boolean
  columns?: number
  write(text: string): unknown
}

/** A bar on a terminal; elsewhere, a plain line now and then. */
export class Progress {
  readonly #total: number
  readonly #output: Output
  #done = 0
  #shownAt = performance.now()

  constructor(total: number, output: Output = process.stderr) {
    this.#total = total
    this.#output = output
    this.#show()
  }

  step(): void {
    this.#done++
    if (performance.now() - this.#shownAt >= (this.#output.isTTY ? REDRAW_MS : LINE_MS)) this.#show()
  }

  /** Writes a line that stays. A file's name may hold control characters, which must not reach a terminal. */
  note(text: string): void {
    this.clear()
    this.#output.write(`${text.replace(/\p{Cc}/gu, encodeURIComponent)}\n`)
    if (this.#output.isTTY) this.#show()
  }

  clear(): void {
    if (this.#output.isTTY) this.#output.write(CLEAR_LINE)
  }

  #show(): void {
    this.#shownAt = performance.now()
    // Rooms may have been created since they were counted.
    const total = Math.max(this.#total, this.#done)
    const count = `${this.#done} of ${total}`
    const bar = '#'.repeat(Math.floor((BAR_WIDTH * this.#done) / (total || 1))).padEnd(BAR_WIDTH, '-')
    const { isTTY, columns } = this.#output
    this.#output.write(isTTY ? CLEAR_LINE + `[${bar}] ${count}`.slice(0, (columns || 80) - 1) : `${count}\n`)
  }
}
