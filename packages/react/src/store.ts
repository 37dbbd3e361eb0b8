import type { History, Room, RoomTopics, SaveStatus, SharedType, Status, SymphonyError, User } from '@symphony/client'
import type * as Y from 'yjs'
import { type Roots, type Snapshot, Snapshots } from './snapshots.ts'
import type { Source } from './use-selector.ts'

class Feed<Value> implements Source<Value> {
  readonly get: () => Value
  readonly #listeners = new Set<() => void>()

  constructor(get: () => Value) {
    this.get = get
  }

  readonly subscribe = (notify: () => void): (() => void) => {
    this.#listeners.add(notify)
    return () => void this.#listeners.delete(notify)
  }

  readonly notify = (): void => {
    for (const listener of this.#listeners) listener()
  }
}

/** A room as React reads it. It subscribes to the room once, however many components there are. */
export class RoomStore<S extends Roots, P, E> {
  readonly room: Room<P, E>
  readonly roots: S
  /** Null for an app that declares no shared type. */
  readonly history: History | null
  readonly shared: Source<Snapshot<S>>
  readonly others: Source<readonly User<P>[]>
  readonly self: Source<User<P>>
  readonly status: Source<Status>
  readonly saveStatus: Source<SaveStatus>
  readonly canUndo: Feed<boolean> = new Feed(() => this.history?.canUndo() ?? false)
  readonly canRedo: Feed<boolean> = new Feed(() => this.history?.canRedo() ?? false)
  readonly isLoaded: Feed<boolean> = new Feed(() => this.#isLoaded)
  readonly closedBy: Feed<SymphonyError | null> = new Feed(() => this.#closedBy)

  readonly #loading: Promise<void>
  readonly #stops: (() => void)[] = []
  readonly #errorListeners = new Set<(error: SymphonyError) => void>()
  /** The latest of each code that no listener has heard yet, as while the components are suspended. */
  readonly #unheard = new Map<string, SymphonyError>()
  #isLoaded = false
  #closedBy: SymphonyError | null = null

  constructor(room: Room<P, E>, roots: S) {
    this.room = room
    this.roots = roots
    this.shared = this.#follow(new Snapshots(roots))
    this.others = this.#topic('others', () => room.getOthers())
    this.self = this.#topic('self', () => room.self)
    this.status = this.#topic('status', () => room.status)
    this.saveStatus = this.#topic('saveStatus', () => room.saveStatus)

    this.#stops.push(
      room.subscribe('error', (error) => {
        this.#unheard.set(error.code, error)
        this.#tellErrors()
      }),
    )

    const scope = Object.values(roots) as SharedType[]
    this.history = scope.length > 0 ? room.newHistory(scope) : null
    this.history?.subscribe(this.canUndo.notify)
    this.history?.subscribe(this.canRedo.notify)

    const closed = (error: SymphonyError) => {
      this.#closedBy = error
      this.closedBy.notify()
    }
    // A closed room's promises reject with the reason, also when it closed before this store was made.
    const askWhyIfClosed = () => room.status === 'closed' && room.synced().catch(closed)
    this.status.subscribe(askWhyIfClosed)
    askWhyIfClosed()
    this.#loading = room.loaded().then(() => {
      this.#isLoaded = true
      this.isLoaded.notify()
    }, closed)
  }

  /** Throws a promise for Suspense while the room loads, and an error for a boundary if it never will. */
  suspendUntilLoaded(): void {
    if (!this.#isLoaded) throw this.#closedBy ?? this.#loading
  }

  onError(listener: (error: SymphonyError) => void): () => void {
    this.#errorListeners.add(listener)
    // After the commit, so that each of its listeners hears, and once under StrictMode.
    queueMicrotask(() => this.#tellErrors())
    return () => void this.#errorListeners.delete(listener)
  }

  destroy(): void {
    for (const stop of this.#stops) stop()
    this.history?.destroy()
  }

  #tellErrors(): void {
    if (this.#errorListeners.size === 0) return
    for (const [code, error] of this.#unheard) {
      this.#unheard.delete(code)
      for (const listener of [...this.#errorListeners]) {
        try {
          listener(error)
        } catch (thrown) {
          console.error('[symphony] A listener threw:', thrown)
        }
      }
    }
  }

  #topic<Value>(topic: keyof RoomTopics, get: () => Value): Source<Value> {
    const feed = new Feed(get)
    this.#stops.push(this.room.subscribe(topic, feed.notify))
    return feed
  }

  #follow(snapshots: Snapshots<S>): Source<Snapshot<S>> {
    const { doc } = this.room
    const feed = new Feed(() => snapshots.read())
    let changed = false
    // Before the app's own listeners, any of which may cause a render.
    const invalidate = (transaction: Y.Transaction) => {
      changed = snapshots.invalidate(transaction) || changed
    }
    const publish = () => {
      if (!changed) return
      changed = false
      feed.notify()
    }
    doc.on('beforeObserverCalls', invalidate)
    doc.on('afterAllTransactions', publish)
    this.#stops.push(() => {
      doc.off('beforeObserverCalls', invalidate)
      doc.off('afterAllTransactions', publish)
    })
    return feed
  }
}
