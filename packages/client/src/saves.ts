export type SaveStatus = 'saved' | 'saving' | 'offline' | 'rejected'

const MAX_RECEIPTS = 1024

/** Which of this client's edits are stored. Edits are counted, since a deletion does not move a state vector. */
export class Saves {
  made = 0
  stored = 0
  #sentMessages = 0
  /** Once the server has stored this line's first `message` edit messages, it has the first `edits` edits. */
  #receipts: { message: number; edits: number }[] = []

  get pending(): boolean {
    return this.stored < this.made
  }

  /** The server counts messages anew on each line. */
  newLine(): void {
    this.#sentMessages = 0
    this.#receipts = []
  }

  /** An edit message went out. `complete` says that no edit made so far is still to be sent. */
  sent(complete: boolean): void {
    this.#sentMessages++
    if (!complete) return
    // Without its own receipt an edit waits for the next one: it is called saved later, never sooner.
    if (this.#receipts.length === MAX_RECEIPTS) this.#receipts.pop()
    this.#receipts.push({ message: this.#sentMessages, edits: this.made })
  }

  acknowledge(messages: number): void {
    while (this.#receipts[0] && this.#receipts[0].message <= messages) {
      this.stored = this.#receipts[0].edits
      this.#receipts.shift()
    }
  }
}
