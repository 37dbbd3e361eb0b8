/** Runs a job without overlap. Calls made during a run share the next one. */
export class Coalesced {
  readonly #job: () => Promise<void>
  #current: Promise<void> | null = null
  #next: Promise<void> | null = null

  constructor(job: () => Promise<void>) {
    this.#job = job
  }

  get running(): boolean {
    return this.#current !== null || this.#next !== null
  }

  run(): Promise<void> {
    if (this.#next) return this.#next
    if (!this.#current) return this.#start()
    const again = (): Promise<void> => {
      this.#next = null
      return this.#start()
    }
    this.#next = this.#current.then(again, again)
    return this.#next
  }

  #start(): Promise<void> {
    this.#current = this.#job().finally(() => {
      this.#current = null
    })
    return this.#current
  }
}
