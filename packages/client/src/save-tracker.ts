export type SaveStatus = 'saved' | 'saving' | 'offline' | 'rejected'

const MAX_CHECKPOINTS = 1024

/** Tracks which local edits the server has saved. It counts them, since a deletion does not move a state vector. */
export class SaveTracker {
  edits = 0
  savedEdits = 0
  #sentMessages = 0
  /** Each says that the first `edits` edits are saved once this connection's first `message` messages are. */
  #checkpoints: { message: number; edits: number }[] = []

  get hasUnsaved(): boolean {
    return this.savedEdits < this.edits
  }

  /** Restarts the count of messages, as the server does on each connection. */
  resetMessages(): void {
    this.#sentMessages = 0
    this.#checkpoints = []
  }

  /** Counts an edit message that was sent. `complete` says that it leaves no edit unsent. */
  sent(complete: boolean): void {
    this.#sentMessages++
    if (!complete) return
    // An edit whose checkpoint is dropped waits for the next one, so it is reported saved later, never sooner.
    if (this.#checkpoints.length === MAX_CHECKPOINTS) this.#checkpoints.pop()
    this.#checkpoints.push({ message: this.#sentMessages, edits: this.edits })
  }

  acknowledge(messages: number): void {
    while (this.#checkpoints[0] && this.#checkpoints[0].message <= messages) {
      this.savedEdits = this.#checkpoints[0].edits
      this.#checkpoints.shift()
    }
  }
}
