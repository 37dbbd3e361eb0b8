import type { Context } from '../context.ts'
import type { Contents, GuardedDocument } from '../document/document.ts'
import { lacking } from '../document/lacking.ts'
import { messageOf, roomDeleted, ServiceError, UnreadableError } from '../errors.ts'
import type { Standing } from './handover-format.ts'
import { decodeSnapshot, encodeSnapshot, type Snapshot } from './snapshot-format.ts'

/** Each lost race merges the winner's snapshot, so only a very busy room loses this many in a row. */
const WRITE_TRIES = 5

export function outraced(): ServiceError {
  return new ServiceError('other servers kept writing the snapshot first')
}

type Held = Pick<GuardedDocument<unknown>, 'doc' | 'parked' | 'contents' | 'mergeContents' | 'isEmpty' | 'sizeBytes'>

/**
 * Keeps a document and its stored snapshot in step. The document always holds all of the snapshot whose version
 * is remembered here, and a write names that version, so no write can drop another server's edits.
 * Any method that reads throws a `room_deleted` Refusal once it finds a newer generation.
 */
export class SnapshotKeeper {
  /** Null until the room has loaded. */
  generation: number | null = null
  createdAt = 0
  updatedAt = 0
  readonly #context: Context
  readonly #room: string
  readonly #document: Held
  #version: string | null = null
  #changes = 0
  #covered = 0
  #gains = 0

  constructor(context: Context, room: string, document: Held) {
    this.#context = context
    this.#room = room
    this.#document = document
  }

  /** Whether the document holds anything that the snapshot lacks. */
  get changed(): boolean {
    return this.#changes > this.#covered
  }

  /** A room exists once it has a snapshot or an edit. */
  get exists(): boolean {
    return this.#version !== null || !this.#document.isEmpty
  }

  get standing(): Standing {
    const { createdAt, updatedAt, changed } = this
    return { generation: this.generation ?? 0, createdAt, updatedAt, snapshotVersion: this.#version, changed }
  }

  adopt({ generation, createdAt, updatedAt, snapshotVersion, changed }: Standing): void {
    this.generation = generation
    this.createdAt = createdAt
    this.#version = snapshotVersion
    this.updatedAt = updatedAt
    if (changed) this.#changes++
  }

  noteChange(): void {
    this.#changes++
    this.updatedAt = this.#context.clock.date()
    this.createdAt ||= this.updatedAt
  }

  /** Merges the stored snapshot if it is not the one last read. Tells whether that changed the document. */
  async compare(): Promise<boolean> {
    const before = this.#gains
    await this.#read(this.#version)
    return this.#gains > before
  }

  /** Merges the stored snapshot, and gives its updates. */
  async read(): Promise<Uint8Array[]> {
    const snapshot = await this.#read(null)
    return snapshot ? [snapshot.state, ...snapshot.parked] : []
  }

  /** Stores all that the document holds. Gives what `position` said at the moment that the stored state was taken. */
  async checkpoint<Position>(position: () => Position): Promise<Position> {
    let rival: Uint8Array[] | null = null
    for (let tries = 0; tries < WRITE_TRIES; tries++) {
      const taken = position()
      const changes = this.#changes
      const rivalHasAll = rival !== null && lacking(this.#document, rival).length === 0
      if (rivalHasAll || (await this.#write(this.#document.contents(), this.#version))) {
        this.#covered = Math.max(this.#covered, changes)
        return taken
      }
      rival = await this.read()
    }
    throw outraced()
  }

  /** Gives the room its first content, unless it has some. Of many racing creators, exactly one gets true. */
  async create(contents: Contents): Promise<boolean> {
    for (let tries = 0; tries < WRITE_TRIES; tries++) {
      if (this.exists) return false
      if (await this.#write(contents, null, () => this.#document.mergeContents(contents))) return true
      await this.compare()
    }
    throw outraced()
  }

  async #write(contents: Contents, expected: string | null, written?: () => void): Promise<boolean> {
    const { snapshots, clock, events } = this.#context
    const generation = this.generation ?? 0
    const createdAt = this.createdAt || clock.date()
    const updatedAt = this.updatedAt || createdAt
    const bytes = encodeSnapshot({ ...contents, generation, createdAt, updatedAt, deleted: false })
    const version = await snapshots.write(this.#room, bytes, expected)
    if (version === null) return false
    written?.()
    this.#version = version
    this.createdAt = createdAt
    this.updatedAt ||= updatedAt
    events.emit('checkpointed', {
      room: this.#room,
      generation,
      createdAt,
      updatedAt,
      sizeBytes: contents.state.length,
    })
    return true
  }

  async #read(known: string | null): Promise<Snapshot | null> {
    const hadOne = this.#version !== null
    const stored = await this.#context.snapshots.read(this.#room, known)
    if (stored === 'unchanged') return null
    if (stored === null) {
      this.generation ??= 0
      // Someone removed it from the store, so this server's copy is all there is.
      if (hadOne) this.adopt({ ...this.standing, snapshotVersion: null, changed: true })
      return null
    }
    const snapshot = decodeSnapshot(stored.bytes)
    if (snapshot.deleted || snapshot.generation !== (this.generation ?? snapshot.generation)) throw roomDeleted()
    this.generation = snapshot.generation
    if (stored.version !== this.#version) this.#merge(snapshot)
    this.#version = stored.version
    return snapshot
  }

  #merge(snapshot: Snapshot): void {
    try {
      if (this.#document.mergeContents(snapshot)) this.#gains++
    } catch (cause) {
      throw new UnreadableError(`the snapshot is damaged: ${messageOf(cause)}`, { cause })
    }
    this.createdAt = snapshot.createdAt
    this.updatedAt = Math.max(this.updatedAt, snapshot.updatedAt)
  }
}
