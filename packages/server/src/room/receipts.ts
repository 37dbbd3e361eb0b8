import type { Member } from './member.ts'

interface Receipt {
  member: Member
  /** How many edit messages the member had sent, and the room's mark at that moment or later. */
  count: number
  mark: number
}

/** The "saved" reports that a room owes. */
export class Receipts {
  /** In order of mark. */
  #owed: Receipt[] = []
  /** Each member's receipt since the last tick. More edits in one tick share it, as they share a batch. */
  readonly #latest = new Map<Member, Receipt>()
  #lastMark = 0

  get isEmpty(): boolean {
    return this.#owed.length === 0 && this.#latest.size === 0
  }

  /** Also for a message that changed nothing: what it repeats may not be stored yet. */
  note(member: Member, count: number): void {
    this.#latest.set(member, { member, count, mark: 0 })
  }

  forget(member: Member): void {
    this.#latest.delete(member)
    if (this.#owed.length > 0) this.#owed = this.#owed.filter((receipt) => receipt.member !== member)
  }

  /** Closes the tick at `mark`, and gives the count to report to each member whose edits are now stored. */
  settle(mark: number, stored: number): Map<Member, number> | null {
    if (this.isEmpty) return null
    if (this.#latest.size > 0) {
      // While the store is down, messages that change nothing must not pile up receipts.
      if (mark === this.#lastMark) this.#owed = this.#owed.filter((r) => r.mark < mark || !this.#latest.has(r.member))
      for (const receipt of this.#latest.values()) this.#owed.push({ ...receipt, mark })
      this.#latest.clear()
      this.#lastMark = mark
    }
    const firstOwed = this.#owed.findIndex((receipt) => receipt.mark > stored)
    const due = this.#owed.splice(0, firstOwed < 0 ? this.#owed.length : firstOwed)
    return due.length > 0 ? new Map(due.map(({ member, count }) => [member, count])) : null
  }
}
