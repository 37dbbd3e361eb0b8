import type {
  History,
  Room,
  RoomTopics,
  SaveStatus,
  SharedType,
  Status,
  SymphonyClient,
  SymphonyError,
  User,
} from '@symphony/client'
import { catchAndLog } from '@symphony/protocol'
import type * as Y from 'yjs'
import { type Roots, type Snapshot, Snapshots } from './snapshots.ts'
import { Source } from './use-selector.ts'

/** After these, the server has the room and will never take this copy, so entering again is the way on. */
const AFRESH_CODES = ['edit_rejected', 'room_reset', 'over_limit', 'malformed']
/** An app that makes the refused edit again each time it mounts must not loop. */
const MAX_FRESH_STARTS = 3
const FRESH_STARTS_WITHIN_MS = 10_000

/** Exposes a room's state to React. It subscribes to the room once, however many components there are. */
export class RoomStore<S extends Roots, P, E> {
  readonly client: SymphonyClient
  readonly room: Room<P, E>
  readonly roots: S
  /** Null for an app that declares no shared type. */
  readonly history: History | null
  readonly shared: Source<Snapshot<S>>
  readonly others: Source<readonly User<P>[]>
  readonly self: Source<User<P>>
  readonly status: Source<Status>
  readonly saveStatus: Source<SaveStatus>
  readonly canUndo: Source<boolean> = new Source(() => this.history?.canUndo() ?? false)
  readonly canRedo: Source<boolean> = new Source(() => this.history?.canRedo() ?? false)
  readonly isLoaded: Source<boolean> = new Source(() => this.#isLoaded)
  readonly closedBy: Source<SymphonyError | null> = new Source(() => this.#closedBy)
  /** The error for which the room is to be entered afresh. The next store's listeners are the ones that get it. */
  readonly afresh: Source<SymphonyError | null> = new Source(() => this.#afresh)
  /** The latest error, for whoever must not take it away from the app's listeners. */
  readonly lastError: Source<SymphonyError | null> = new Source(() => this.#lastError)

  readonly #loading: Promise<void>
  readonly #stops: (() => void)[] = []
  readonly #errorListeners = new Set<(error: SymphonyError) => void>()
  /** The latest error of each code that no listener has received yet, as while the components are suspended. */
  readonly #undeliveredErrors = new Map<string, SymphonyError>()
  /** When this room lately started afresh. */
  readonly #freshStarts: number[] = []
  #isLoaded = false
  #afresh: SymphonyError | null = null
  #lastError: SymphonyError | null = null
  #closedBy: SymphonyError | null = null

  constructor(client: SymphonyClient, room: Room<P, E>, roots: S, previous?: RoomStore<S, P, E>) {
    const error = previous?.afresh.get()
    if (previous && error) {
      this.#freshStarts = [...previous.#freshStarts, Date.now()].slice(-MAX_FRESH_STARTS)
      this.#undeliveredErrors.set(error.code, error)
      previous.#afresh = null
    }
    this.client = client
    this.room = room
    this.roots = roots
    this.shared = this.#observe(new Snapshots(roots))
    this.others = this.#topic('others', () => room.getOthers())
    this.self = this.#topic('self', () => room.self)
    this.status = this.#topic('status', () => room.status)
    this.saveStatus = this.#topic('saveStatus', () => room.saveStatus)

    this.#stops.push(
      room.subscribe('error', (error) => {
        if (this.#startsAfresh(error)) {
          this.#afresh = error
          this.afresh.notify()
          return
        }
        this.#lastError = error
        this.lastError.notify()
        this.#undeliveredErrors.set(error.code, error)
        this.#deliverErrors()
      }),
    )

    const scope = Object.values(roots) as SharedType[]
    this.history = scope.length > 0 ? room.newHistory(scope) : null
    this.history?.subscribe(this.canUndo.notify)
    this.history?.subscribe(this.canRedo.notify)

    const closed = (error: SymphonyError) => {
      if (this.#startsAfresh(error)) return
      this.#closedBy = error
      this.closedBy.notify()
    }
    // A closed room's promises reject with the reason, also when it closed before this store was made.
    const readCloseReason = () => room.status === 'closed' && room.synced().catch(closed)
    this.status.subscribe(readCloseReason)
    readCloseReason()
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
    // Delivery waits for the commit, so that all its listeners get the errors, and only once under StrictMode.
    queueMicrotask(() => this.#deliverErrors())
    return () => void this.#errorListeners.delete(listener)
  }

  destroy(): void {
    for (const stop of this.#stops) stop()
    this.history?.destroy()
  }

  #startsAfresh({ code }: SymphonyError): boolean {
    const recent = this.#freshStarts.filter((at) => Date.now() - at < FRESH_STARTS_WITHIN_MS)
    return AFRESH_CODES.includes(code) && recent.length < MAX_FRESH_STARTS
  }

  #deliverErrors(): void {
    if (this.#errorListeners.size === 0) return
    for (const [code, error] of this.#undeliveredErrors) {
      this.#undeliveredErrors.delete(code)
      for (const listener of [...this.#errorListeners]) catchAndLog(() => listener(error))
    }
  }

  #topic<Value>(topic: keyof RoomTopics, get: () => Value): Source<Value> {
    const source = new Source(get)
    this.#stops.push(this.room.subscribe(topic, source.notify))
    return source
  }

  #observe(snapshots: Snapshots<S>): Source<Snapshot<S>> {
    const { doc } = this.room
    const source = new Source(() => snapshots.read())
    let changed = false
    // Snapshots are invalidated before the app's own listeners run, since any of those may cause a render.
    const invalidate = (transaction: Y.Transaction) => {
      changed = snapshots.invalidate(transaction) || changed
    }
    const publish = () => {
      if (!changed) return
      changed = false
      source.notify()
    }
    doc.on('beforeObserverCalls', invalidate)
    doc.on('afterAllTransactions', publish)
    this.#stops.push(() => {
      doc.off('beforeObserverCalls', invalidate)
      doc.off('afterAllTransactions', publish)
    })
    return source
  }
}
