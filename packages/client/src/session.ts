import type { Hello, Json, ServerMessage, Welcome } from '@symphony/protocol'
import * as Y from 'yjs'
import { Connection, type Status } from './connection.ts'
import { Emitter, guardListeners, type Listener, Signal } from './emitter.ts'
import { SymphonyError } from './errors.ts'
import { encodeJson, type JsonObject, plainOnly } from './json.ts'
import type { Copy } from './offline/copy.ts'
import { offlineFailed } from './offline/database.ts'
import { Presence, type User } from './presence.ts'
import { applyRemote, FROM_COPY, FROM_SERVER } from './remote.ts'
import { type SaveStatus, Saves } from './saves.ts'
import { warnOfSecondYjs } from './second-yjs.ts'
import { followsRemoteChange } from './shared/transactions.ts'
import { EMPTY_UPDATE, Sync, type SyncHost } from './sync.ts'
import { type TokenSource, Tokens } from './tokens.ts'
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

type OpenCopy = (doc: Y.Doc, report: (error: SymphonyError) => void) => Copy

type Sources<Topics> = { [Topic in keyof Topics]: { on(listener: Listener<Topics[Topic]>): () => void } }

/** Until the server has named its own. */
const NO_LIMITS: Welcome['limits'] = {
  presenceBytes: Number.POSITIVE_INFINITY,
  messageBytes: Number.POSITIVE_INFINITY,
  eventsPerSecond: Number.POSITIVE_INFINITY,
}

/** The server would refuse the same copy again. After any other close, a later token may still bring it in. */
const SETS_ASIDE = ['room_deleted', 'over_limit', 'malformed']

/** Keeps one document and its presence in step with a room, over any number of lines, until it is closed. */
export class Session<P, E> implements SyncHost {
  readonly doc: Y.Doc = new Y.Doc()
  readonly saves: Saves = new Saves()
  readonly saveStatus: Signal<SaveStatus> = new Signal<SaveStatus>('saved')
  readonly presence: Presence<P>
  readonly connection: Connection
  readonly topics: Sources<RoomTopics<P, E>>
  /** Unset without the offline option, and if the copy could not be read. */
  copy: Copy | undefined
  limits: Welcome['limits'] = NO_LIMITS
  hold: Promise<void> | null = null

  readonly #events = new Emitter<RoomEvent<E>>()
  readonly #errors = new Emitter<SymphonyError>()
  /** Anything that a promise may be waiting for has happened. */
  readonly #progress = new Emitter<void>()
  readonly #tokens: Tokens
  readonly #openCopy: () => Copy | undefined
  #sync: Sync | null = null
  #initial: Uint8Array | null
  #generation: number | null = null
  /** Whose edits these are: the first user that a server named, to this session or its copy. */
  #user: string | null = null
  #loaded = false
  /** Set until the offline copy is read. So long, nobody knows whether there are unsaved edits. */
  #loading: Promise<void> | undefined
  #closedBy: SymphonyError | null = null

  constructor(transport: Transport, initial: Uint8Array | null, token?: TokenSource, openCopy?: OpenCopy) {
    this.#initial = initial
    guardListeners(this.doc)
    const report = (error: SymphonyError) => this.#errors.emit(error)
    const refused = (error: SymphonyError) => this.close(error)
    this.#tokens = new Tokens(token, { report, refused })
    this.presence = new Presence(this.doc, {
      maxBytes: () => this.limits.presenceBytes,
      changed: () => this.#sync?.sendPresence(),
      report,
    })
    this.#openCopy = () => openCopy?.(this.doc, report)
    this.copy = this.#openCopy()
    this.#loading = this.copy && this.#load(this.copy)
    this.connection = new Connection({
      transport,
      ready: this.#loading,
      tokens: this.#tokens,
      converse: (line) => {
        this.#sync = new Sync(this, line)
        return this.#sync
      },
      refused,
    })
    this.topics = {
      others: this.presence.others,
      self: this.presence.self,
      status: this.connection.status,
      saveStatus: this.saveStatus,
      event: this.#events,
      error: this.#errors,
    }
    this.connection.status.on(() => this.#refresh())
    this.doc.on('update', (update, origin, _doc, transaction) => {
      if (origin === FROM_COPY) return
      if (origin !== FROM_SERVER) this.#edited(update, transaction)
      this.copy?.write(this.saves.pending, update)
    })
    warnOfSecondYjs(this.doc)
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

  heard(message: ServerMessage): void {
    switch (message.type) {
      case 'welcome':
        if (this.#refusesUser(this.#user, message.user)) return
        this.#claim(message)
        this.#initial = null
        this.limits = message.limits
        this.#tokens.renew(message.expiresInMs, (token) => this.#sync?.sendToken(token))
        this.presence.identify(message)
        this.#refresh()
        break
      case 'step2':
        // An empty room, too, is something to show next time.
        if (!this.#loaded) this.copy?.write(this.saves.pending, EMPTY_UPDATE)
        this.#loaded = true
        this.connection.synced()
        break
      case 'saved':
        this.copy?.write(this.saves.pending)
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

  garbled(error: SymphonyError): void {
    this.connection.retry()
    this.#errors.emit(error)
  }

  broadcast(event: E): boolean {
    const json = encodeJson('event', event, this.limits.presenceBytes, plainOnly)
    return this.connection.status.value === 'connected' && this.#sync?.sendEvent(json) === true
  }

  loaded(): Promise<void> {
    return this.#until(() => this.#loaded || this.#closedBy)
  }

  synced(): Promise<void> {
    return this.#until(() => this.#closedBy ?? this.connection.status.value === 'connected')
  }

  async saved(): Promise<void> {
    // Called from a listener or a bundle, the edit at hand is not counted until its transaction ends.
    await this.#loading
    const edits = this.saves.made
    return this.#until(() => {
      const refused = this.#closedBy && this.#closedBy.code !== 'room_left'
      return (this.saves.stored >= edits && !refused) || this.#obstacle()
    })
  }

  close(error: SymphonyError): void {
    if (this.#closedBy) return
    this.#closedBy = error
    if (SETS_ASIDE.includes(error.code) && (this.#loaded || this.saves.made || this.#generation !== null)) {
      this.copy?.setAside(error.code)
    }
    this.connection.close()
    // Its timer would keep a Node process alive.
    this.presence.awareness.destroy()
    if (error.code !== 'room_left' || this.saves.pending) this.#errors.emit(error)
  }

  async #load(copy: Copy): Promise<void> {
    const stored = await copy.load()
    this.#loading = undefined
    if (!stored || this.#closedBy) {
      copy.stop()
      this.copy = undefined
    } else {
      this.#generation = stored.generation
      this.#user = stored.user ?? null
      if (stored.unsaved) this.saves.made++
      try {
        applyRemote(this.doc, stored.updates, FROM_COPY)
        this.#loaded = stored.updates.length > 0
      } catch (cause) {
        // Part of it may be in the document, and nothing that follows such a part could ever be merged.
        copy.stop()
        copy.setAside('offline_failed')
        this.close(offlineFailed(cause))
      }
    }
    this.#refresh()
  }

  /** Edits wait until their copy is bound to this generation and user. Else a crash would leave them free to enter as others. */
  #claim({ generation, user, access }: Welcome): void {
    // A reader has become a writer, whose edits a later visit must send.
    const fresh = access === 'write' && !!this.copy?.aside
    if (fresh) this.copy = this.#openCopy()
    if (fresh || this.#generation === null || (user && !this.#user)) {
      this.hold =
        this.copy?.claim(generation, user, fresh).then((bound) => {
          this.hold = null
          if (!bound || this.#refusesUser(bound.user, user)) return
          if (bound.generation !== generation) this.close(new SymphonyError('room_deleted', 'The room was deleted.'))
        }) ?? null
    }
    if (fresh) this.copy?.write(this.saves.pending, Y.encodeStateAsUpdate(this.doc))
    this.#generation = generation
    this.#user ??= user
  }

  /** Closes the room rather than send one user's edits as another's. The copy is kept for its owner. */
  #refusesUser(owner: string | null | undefined, user: string | null): boolean {
    if (!owner || !user || owner === user) return false
    this.copy?.stop()
    this.close(new SymphonyError('forbidden', 'The token is for another user.'))
    return true
  }

  #edited(update: Uint8Array, transaction: Y.Transaction): void {
    // Yjs tidies rich text after a remote change. That is not a reader trying to write.
    if (!this.canWrite && followsRemoteChange(transaction)) return
    this.saves.made++
    if (this.canWrite) this.#sync?.sendUpdate(update, transaction.beforeState)
    this.#refresh()
  }

  /** Why edits cannot be stored, if they cannot. */
  #obstacle(): SymphonyError | null {
    if (this.#closedBy || this.canWrite) return this.#closedBy
    return new SymphonyError('read_only', 'The room is read-only for this user, so edits stay on this device.')
  }

  #refresh(): void {
    const obstacle = this.saves.pending ? this.#obstacle() : null
    const newlyRejected = obstacle?.code === 'read_only' && this.saveStatus.value !== 'rejected'
    if (newlyRejected) this.copy?.setAside('read_only')
    if (!this.saves.pending) this.saveStatus.set(this.#loading ? 'saving' : 'saved')
    else if (obstacle) this.saveStatus.set('rejected')
    else this.saveStatus.set(this.connection.status.value === 'connected' ? 'saving' : 'offline')
    if (newlyRejected) this.#errors.emit(obstacle)
    this.#progress.emit()
  }

  /** Resolves once `outcome` gives true, and rejects once it gives an error. */
  #until(outcome: () => boolean | SymphonyError | null): Promise<void> {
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
