export type ClockRange = [start: number, end: number]

/** Collects ranges of clocks by client, in any order. */
export class ClockRanges {
  readonly #byClient = new Map<number, ClockRange[]>()

  add(client: number, clock: number, length: number): void {
    const ranges = this.#byClient.get(client) ?? []
    this.#byClient.set(client, ranges)
    const last = ranges.at(-1)
    if (last?.[1] === clock) last[1] += length
    else ranges.push([clock, clock + length])
  }

  /** Each client's ranges in order, with those that touch joined. */
  joined(): Map<number, ClockRange[]> {
    return new Map(Array.from(this.#byClient, ([client, ranges]) => [client, join(ranges)]))
  }
}

function join(ranges: ClockRange[]): ClockRange[] {
  const joined: ClockRange[] = []
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    const last = joined.at(-1)
    if (last && start <= last[1]) last[1] = Math.max(last[1], end)
    else joined.push([start, end])
  }
  return joined
}
