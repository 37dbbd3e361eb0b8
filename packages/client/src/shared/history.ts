import * as Y from 'yjs'
import { Signal } from '../emitter.ts'
import { SymphonyError } from '../errors.ts'
import { assertNotLeft, isBundle } from './transactions.ts'
import { followsRemoteChange, inTransaction, type YType } from './yjs-internals.ts'

export interface HistoryState {
  readonly canUndo: boolean
  readonly canRedo: boolean
}

const TYPING_GAP_MS = 500
const MAX_STEPS = 1_000

/** A set that contains every origin. Editor bindings each use their own, so `History` filters by transaction. */
class EveryOrigin extends Set<unknown> {
  override has(): boolean {
    return true
  }
}

/**
 * Lets undo restore a key's old value after someone else's concurrent write lost to ours. Yjs would stop at that write
 * but still delete ours, and the key would be gone. Marking the write as replaced by ours makes Yjs skip it.
 */
function passOverLostWrites(doc: Y.Doc, steps: Y.UndoManager['undoStack']): void {
  doc.transact((transaction) => {
    for (const { insertions } of steps) {
      Y.iterateDeletedStructs(transaction, insertions, (ours) => {
        if (!(ours instanceof Y.Item) || ours.parentSub === null || !ours.origin) return
        const replaced = Y.getItem(doc.store, ours.origin)
        for (let lost = ours.left; lost && lost !== replaced; lost = lost.left) lost.redone ??= ours.id
      })
    }
  })
}

/**
 * Undo and redo of this user's edits only. Each edit or bundle is one step, except that a run of typing in one text
 * is one, and so is everything between `pause()` and `resume()`.
 */
export class History {
  readonly #manager: Y.UndoManager
  readonly #scope: readonly YType[]
  readonly #state = new Signal<HistoryState>({ canUndo: false, canRedo: false })
  #paused = false
  #typing: { text: Y.Text; at: number } | null = null

  /** @internal Histories come from `newHistory`. */
  constructor(scope: YType[]) {
    const doc = scope[0]?.doc
    if (!doc) throw new SymphonyError('invalid_argument', 'Put a nested type into the room before making its history.')
    assertNotLeft(doc)
    this.#scope = scope
    this.#manager = new Y.UndoManager(scope, {
      // Yjs adds to the last step until `stopCapturing` is called, which #capture decides.
      captureTimeout: Number.POSITIVE_INFINITY,
      trackedOrigins: new EveryOrigin(),
      captureTransaction: (transaction) => this.#capture(transaction),
    })
    doc.on('afterAllTransactions', this.#publish)
  }

  undo(): void {
    this.#prepare(this.#manager.undoStack)
    this.#manager.undo()
    this.#publish()
  }

  redo(): void {
    this.#prepare(this.#manager.redoStack)
    this.#manager.redo()
    this.#publish()
  }

  canUndo(): boolean {
    return this.#manager.canUndo()
  }

  canRedo(): boolean {
    return this.#manager.canRedo()
  }

  /** Gathers all edits from now until `resume()` into one step, as for a drag. They are still sent as they are made. */
  pause(): void {
    if (!this.#paused) this.#endStep()
    this.#paused = true
  }

  resume(): void {
    if (this.#paused) this.#endStep()
    this.#paused = false
  }

  /** Forgets every step. */
  clear(): void {
    this.#manager.clear()
  }

  /** Forgets every step and stops recording. Leaving the room stops it too. */
  destroy(): void {
    this.clear()
    this.#manager.doc.off('afterAllTransactions', this.#publish)
    this.#manager.destroy()
  }

  /** Calls `listener` when `canUndo()` or `canRedo()` changes, until the function that is returned is called. */
  subscribe(listener: (state: HistoryState) => void): () => void {
    return this.#state.on(listener)
  }

  #prepare(steps: Y.UndoManager['undoStack']): void {
    assertNotLeft(this.#manager.doc)
    // Yjs would record the undo as a new edit, and the redo would be lost.
    if (inTransaction(this.#manager.doc)) {
      throw new SymphonyError('history_busy', 'Undo and redo cannot run inside a bundle or a listener to the document.')
    }
    this.#endStep()
    passOverLostWrites(this.#manager.doc, steps)
  }

  #endStep(): void {
    this.#manager.stopCapturing()
    this.#typing = null
  }

  #capture(transaction: Y.Transaction): boolean {
    if (transaction.origin instanceof Y.UndoManager) return transaction.origin === this.#manager
    if (!transaction.local || followsRemoteChange(transaction)) return false
    if (!this.#scope.some((type) => transaction.changedParentTypes.has(type))) return false
    if (this.#paused) return true

    const [type, another] = transaction.changed.keys()
    const text = type instanceof Y.Text && !another && !isBundle(transaction) ? type : null
    const at = Date.now()
    if (text !== this.#typing?.text || at - this.#typing.at > TYPING_GAP_MS) this.#endStep()
    this.#typing = text && { text, at }
    return true
  }

  readonly #publish = (): void => {
    const { undoStack, undoing, redoing } = this.#manager
    // A listener that edits before undo() has returned would have its edit taken for part of the undo.
    if (undoing || redoing) return
    if (undoStack.length > MAX_STEPS) undoStack.splice(0, undoStack.length - MAX_STEPS)
    const state = { canUndo: this.canUndo(), canRedo: this.canRedo() }
    const before = this.#state.value
    if (state.canUndo !== before.canUndo || state.canRedo !== before.canRedo) this.#state.set(state)
  }
}
