interface Entry {
  dueMs: number
  /** Zero for a task that runs once. */
  everyMs: number
  task(dueMs: number): unknown
}

/** All that a worker does at a set time, on one timer. A late task is still run, and is told when it was due. */
export class Scheduler {
  readonly #now: () => number
  readonly #ranLate: (byMs: number) => void
  /** A binary heap, soonest first. */
  readonly #heap: Entry[] = []
  #timer: NodeJS.Timeout | undefined
  #isRunning = false

  constructor(now: () => number, ranLate: (byMs: number) => void) {
    this.#now = now
    this.#ranLate = ranLate
  }

  at(dueMs: number, task: (dueMs: number) => void): void {
    this.#add({ dueMs, everyMs: 0, task })
  }

  /** Repeats until the task gives false. A late run does not move the later ones. */
  every(everyMs: number, firstMs: number, task: (dueMs: number) => boolean): void {
    this.#add({ dueMs: firstMs, everyMs, task })
  }

  #add(entry: Entry): void {
    const heap = this.#heap
    let index = heap.length
    while (index > 0) {
      const parent = heap[(index - 1) >> 1] as Entry
      if (parent.dueMs <= entry.dueMs) break
      heap[index] = parent
      index = (index - 1) >> 1
    }
    heap[index] = entry
    if (index === 0 && !this.#isRunning) this.#arm()
  }

  #removeFirst(): void {
    const heap = this.#heap
    const last = heap.pop() as Entry
    if (heap.length === 0) return
    let index = 0
    for (let child = 1; child < heap.length; child = 2 * index + 1) {
      if (child + 1 < heap.length && (heap[child + 1] as Entry).dueMs < (heap[child] as Entry).dueMs) child++
      if (last.dueMs <= (heap[child] as Entry).dueMs) break
      heap[index] = heap[child] as Entry
      index = child
    }
    heap[index] = last
  }

  #arm(): void {
    clearTimeout(this.#timer)
    const first = this.#heap[0]
    if (first) this.#timer = setTimeout(this.#run, Math.max(1, Math.ceil(first.dueMs - this.#now())))
  }

  readonly #run = (): void => {
    // What falls due meanwhile waits for the next turn, so that the sockets are read in between.
    const untilMs = this.#now()
    this.#isRunning = true
    for (let entry = this.#heap[0]; entry && entry.dueMs <= untilMs; entry = this.#heap[0]) {
      this.#removeFirst()
      this.#ranLate(this.#now() - entry.dueMs)
      if (!entry.task(entry.dueMs) || entry.everyMs === 0) continue
      entry.dueMs += entry.everyMs
      this.#add(entry)
    }
    this.#isRunning = false
    this.#arm()
  }
}
