import type { Hello, Json, ServerMessage, Welcome } from '@symphony/protocol'
import * as Y from 'yjs'
import { applyRemote, FROM_COPY, FROM_SERVER } from './apply-remote.ts'
import { ConnectionManager, type Status } from './connection-manager.ts'
import { Emitter, isolateListeners, type Listener, Signal } from './emitter.ts'
import { SymphonyError } from './errors.ts'
import { encodeJson, type JsonObject, plainOnly } from './json.ts'
import type { OfflineCopy } from './offline/copy.ts'
import { offlineFailed } from './offline/database.ts'
import { Presence, type User } from './presence.ts'
import { type SaveStatus, SaveTracker } from './save-tracker.ts'
import { EMPTY_UPDATE, Session, type SessionHost } from './session.ts'
import { followsRemoteChange } from './shared/yjs-internals.ts'
import { TokenManager, type TokenSource } from './token-manager.ts'
import type { Transport } from './transport/transport.ts'

/** A broadcast event. `clientId` and `user` are null for one that the app's backend sent. */
export interface RoomEvent<E = Json> {
  event: E
  clientId: number | null
  user: string | null
}

/** What `room.subscribe` takes by name, and what each listener is given. */
export interface RoomTopics<P = JsonObject, E = Json> {
  others: readonly User<P>[]
  self: User<P>
  status: Status
  saveStatus: SaveStatus
  event: RoomEvent<E>
  error: SymphonyError
}

type OpenCopy = (doc: Y.Doc, report: (error: SymphonyError) => void) => OfflineCopy

type Sources<Topics> = { [Topic in keyof Topics]: { on(listener: Listener<Topics[Topic]>): () => void } }

/** The limits that apply until the server sends its own. */
const NO_LIMITS: Welcome['limits'] = {
  presenceBytes: Number.POSITIVE_INFINITY,
  messageBytes: Number.POSITIVE_INFINITY,
  eventsPerSecond: Number.POSITIVE_INFINITY,
}

/**
 * The errors that set the offline copy aside, since the server would refuse it again. After any other error, a later
 * token may still get it accepted.
 */
const SET_ASIDE_CODES = ['room_deleted', 'room_reset', 'over_limit', 'malformed']

/** Warns once if a second copy of Yjs edits the document, since the two do not recognize each other's types. */
function warnOnSecondYjs(doc: Y.Doc): void {
  const check = (transaction: Y.Transaction) => {
    if (transaction instanceof Y.Transaction) return
    doc.off('beforeTransaction', check)
    console.warn('[symphony] Two copies of Yjs use this room, which corrupts it. Keep one: see "npm ls yjs".')
  }
  doc.on('beforeTransaction', check)
}

/** Keeps a room's document and presence in sync with the server and the offline copy, across reconnections. */
export class RoomSync<P, E> implements SessionHost {
  readonly doc: Y.Doc = new Y.Doc()
  readonly saves: SaveTracker = new SaveTracker()
  readonly saveStatus: Signal<SaveStatus> = new Signal<SaveStatus>('saved')
  readonly presence: Presence<P>
  readonly connectionManager: ConnectionManager
  readonly topics: Sources<RoomTopics<P, E>>
  /** The offline copy. It is unset without the offline option, and if the copy could not be read. */
  copy: OfflineCopy | undefined
  limits: Welcome['limits'] = NO_LIMITS
  sendBarrier: Promise<void> | null = null

  readonly #events = new Emitter<RoomEvent<E>>()
  readonly #errors = new Emitter<SymphonyError>()
  /** Fires at each change of state that `loaded`, `synced` or `saved` may be waiting for. */
  readonly #progress = new Emitter<void>()
  readonly #tokens: TokenManager
  readonly #openCopy: () => OfflineCopy | undefined
  #session: Session | null = null
  #initial: Uint8Array | null
  #generation: number | null = null
  /** The user who owns the edits: the first one that a server named, in this visit or in the offline copy. */
  #user: string | null = null
  #loaded = false
  /** Set while the offline copy is being read. Until then, it is unknown whether there are unsaved edits. */
  #loading: Promise<void> | undefined
  #closedBy: SymphonyError | null = null

  constructor(transport: Transport, initial: Uint8Array | null, token?: TokenSource, openCopy?: OpenCopy) {
    this.#initial = initial
    isolateListeners(this.doc)
    const report = (error: SymphonyError) => this.#errors.emit(error)
    const refused = (error: SymphonyError) => this.close(error)
    this.#tokens = new TokenManager(token, { report, refused })
    this.presence = new Presence(this.doc, {
      maxBytes: () => this.limits.presenceBytes,
      changed: () => this.#session?.sendPresence(),
      report,
    })
    this.#openCopy = () => openCopy?.(this.doc, report)
    this.copy = this.#openCopy()
    this.#loading = this.copy && this.#load(this.copy)
    this.connectionManager = new ConnectionManager({
      transport,
      ready: this.#loading,
      tokens: this.#tokens,
      createSession: (connection) => {
        this.#session = new Session(this, connection)
        return this.#session
      },
      refused,
    })
    this.topics = {
      others: this.presence.others,
      self: this.presence.self,
      status: this.connectionManager.status,
      saveStatus: this.saveStatus,
      event: this.#events,
      error: this.#errors,
    }
    this.connectionManager.status.on(() => this.#refresh())
    this.doc.on('update', (update, origin, _doc, transaction) => {
      if (origin === FROM_COPY) return
      if (origin !== FROM_SERVER) this.#onLocalEdit(update, transaction)
      this.copy?.write(this.saves.hasUnsaved, update)
    })
    warnOnSecondYjs(this.doc)
    this.#refresh()
  }

  get canWrite(): boolean {
    return this.presence.self.value.access === 'write'
  }

  hello(): Hello {
    const { clientId } = this.presence.self.value
    const token = this.#tokens.current
    return { type: 'hello', token, clientId, generation: this.#generation, initial: this.#initial }
  }

  onMessage(message: ServerMessage): void {
    switch (message.type) {
      case 'welcome':
        if (this.#closeIfOtherUser(this.#user, message.user)) return
        this.#bind(message)
        this.#initial = null
        this.limits = message.limits
        this.#tokens.renew(message.expiresInMs, (token) => this.#session?.sendToken(token))
        this.presence.identify(message)
        this.#refresh()
        break
      case 'step2':
        // An empty room is stored too, so that the next visit can show it without a connection.
        if (!this.#loaded) this.copy?.write(this.saves.hasUnsaved, EMPTY_UPDATE)
        this.#loaded = true
        this.connectionManager.synced()
        break
      case 'saved':
        this.copy?.write(this.saves.hasUnsaved)
        this.#refresh()
        break
      case 'event':
        this.#events.emit({ event: message.event as E, clientId: message.clientId, user: message.user })
        break
      case 'notice':
        this.#errors.emit(new SymphonyError(message.code, message.message))
        break
    }
  }

  onBadMessage(error: SymphonyError): void {
    this.connectionManager.retry()
    this.#errors.emit(error)
  }

  broadcast(event: E): boolean {
    const json = encodeJson('event', event, this.limits.presenceBytes, plainOnly)
    return this.connectionManager.status.value === 'connected' && this.#session?.sendEvent(json) === true
  }

  loaded(): Promise<void> {
    return this.#waitFor(() => this.#loaded || this.#closedBy)
  }

  synced(): Promise<void> {
    return this.#waitFor(() => this.#closedBy ?? this.connectionManager.status.value === 'connected')
  }

  async saved(): Promise<void> {
    // The await also lets an open transaction end, so that an edit made in a listener or a bundle is counted.
    await this.#loading
    const edits = this.saves.edits
    return this.#waitFor(() => {
      const refused = this.#closedBy && this.#closedBy.code !== 'room_left'
      return (this.saves.savedEdits >= edits && !refused) || this.#saveError()
    })
  }

  close(error: SymphonyError): void {
    if (this.#closedBy) return
    this.#closedBy = error
    if (SET_ASIDE_CODES.includes(error.code) && (this.#loaded || this.saves.edits || this.#generation !== null)) {
      this.copy?.setAside(error.code)
    }
    this.connectionManager.close()
    // Its timer would keep a Node process alive.
    this.presence.awareness.destroy()
    if (error.code !== 'room_left' || this.saves.hasUnsaved) this.#errors.emit(error)
  }

  async #load(copy: OfflineCopy): Promise<void> {
    const stored = await copy.load()
    this.#loading = undefined
    if (!stored || this.#closedBy) {
      copy.stop()
      this.copy = undefined
    } else {
      this.#generation = stored.generation
      this.#user = stored.user ?? null
      if (stored.unsaved) this.saves.edits++
      try {
        applyRemote(this.doc, stored.updates, FROM_COPY)
        this.#loaded = stored.updates.length > 0
      } catch (cause) {
        // The copy is damaged and may be partly applied. Later edits could never be merged, so the room closes.
        copy.stop()
        copy.setAside('offline_failed')
        this.close(offlineFailed(cause))
      }
    }
    this.#refresh()
  }

  /**
   * Binds the offline copy to the room's generation and the user. No edit is sent until that is stored, or after a
   * crash the copy could be sent to a later generation or as another user.
   */
  #bind({ generation, user, access }: Welcome): void {
    // A reader whose copy was set aside has become a writer, and needs a new copy that a later visit will send.
    const fresh = access === 'write' && !!this.copy?.isSetAside
    if (fresh) this.copy = this.#openCopy()
    if (fresh || this.#generation === null || (user && !this.#user)) {
      this.sendBarrier =
        this.copy?.bind(generation, user, fresh).then((bound) => {
          this.sendBarrier = null
          if (!bound || this.#closeIfOtherUser(bound.user, user)) return
          if (bound.generation !== generation) this.close(new SymphonyError('room_deleted', 'The room was deleted.'))
        }) ?? null
    }
    if (fresh) this.copy?.write(this.saves.hasUnsaved, Y.encodeStateAsUpdate(this.doc))
    this.#generation = generation
    this.#user ??= user
  }

  /** Closes the room rather than send one user's edits as another's. The copy is kept for its owner. */
  #closeIfOtherUser(owner: string | null | undefined, user: string | null): boolean {
    if (!owner || !user || owner === user) return false
    this.copy?.stop()
    this.close(new SymphonyError('forbidden', 'The token is for another user.'))
    return true
  }

  #onLocalEdit(update: Uint8Array, transaction: Y.Transaction): void {
    // Yjs tidies rich text after a remote change. That is not a reader trying to write.
    if (!this.canWrite && followsRemoteChange(transaction)) return
    this.saves.edits++
    if (this.canWrite) this.#session?.sendUpdate(update, transaction.beforeState)
    this.#refresh()
  }

  /** The reason why edits cannot be saved, or null if they can. */
  #saveError(): SymphonyError | null {
    if (this.#closedBy || this.canWrite) return this.#closedBy
    return new SymphonyError('read_only', 'The room is read-only for this user, so edits stay on this device.')
  }

  #refresh(): void {
    const saveError = this.saves.hasUnsaved ? this.#saveError() : null
    const newlyRejected = saveError?.code === 'read_only' && this.saveStatus.value !== 'rejected'
    if (newlyRejected) this.copy?.setAside('read_only')
    if (!this.saves.hasUnsaved) this.saveStatus.set(this.#loading ? 'saving' : 'saved')
    else if (saveError) this.saveStatus.set('rejected')
    else this.saveStatus.set(this.connectionManager.status.value === 'connected' ? 'saving' : 'offline')
    if (newlyRejected) this.#errors.emit(saveError)
    this.#progress.emit()
  }

  /** Resolves once `outcome` gives true, and rejects once it gives an error. */
  #waitFor(outcome: () => boolean | SymphonyError | null): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        const result = outcome()
        if (!result) return
        stop()
        if (result === true) resolve()
        else reject(result)
      }
      const stop = this.#progress.on(check)
      check()
    })
  }
}
