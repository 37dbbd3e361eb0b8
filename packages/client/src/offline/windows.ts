// Keeps an open room in step with the user's other windows, through the copy that they share.

import * as Y from 'yjs'
import { SET_ASIDE_CODES, SymphonyError, type SymphonyErrorCode } from '../errors.ts'
import { onPageCache } from '../page.ts'
import type { SaveTracker } from '../save-tracker.ts'
import { type Binding, type CopyHost, OfflineCopy, type Unread } from './copy.ts'
import type { Database } from './database.ts'
import { offlineFailed } from './failure.ts'

/** How long to wait before reading another window's edits. While connected, the server has usually saved them by then. */
const READ_AFTER_MS = { connected: 1_000, offline: 20 }

/** The room that a copy is of. */
export interface CopyOwner extends Omit<CopyHost, 'adopt'> {
  readonly name: string
  readonly saves: SaveTracker
  readonly binding: Binding
  readonly isConnected: boolean
  /** Throws if an update is damaged. */
  applyCopy(updates: Uint8Array[], unsaved: boolean): void
  overwritten(stateBefore: Uint8Array): void
  close(error: SymphonyError): void
}

/**
 * The index of an update whose writing was erased as it went into the document, or -1. That happens if its window had not
 * heard that someone deleted the place. No update then states the deletion, since nobody had both.
 */
function erasedUpdate(doc: Y.Doc, updates: Uint8Array[], clocksBefore: Map<number, number>): number {
  const decoded = updates.map((update) => Y.decodeUpdate(update))
  const stated = Y.mergeDeleteSets(decoded.map(({ ds }) => ds))
  const isErased = (struct: unknown): boolean => {
    if (!(struct instanceof Y.Item && struct.countable)) return false
    const { lastId: id } = struct
    const isNew = id.clock >= (clocksBefore.get(id.client) ?? 0) && id.clock < Y.getState(doc.store, id.client)
    return isNew && !Y.isDeleted(stated, id) && Y.getItem(doc.store, id).deleted
  }
  return decoded.findIndex(({ structs }) => structs.some(isErased))
}

export function openCopy(database: Database, owner: CopyOwner): OfflineCopy {
  const { doc, binding, saves } = owner
  const copy = new OfflineCopy(database, owner.name, {
    doc,
    get canWrite() {
      return owner.canWrite
    },
    copyGone: () => owner.copyGone(),
    closing: owner.closing,
    adopt,
    copyFailed: (error) => owner.copyFailed(error),
  })

  function adopt({ record, updates, writers, unsaved }: Unread): void {
    binding.generation ??= record?.generation ?? null
    binding.user ??= record?.user
    if (!record || record.reason) {
      leaveCopy(record?.reason ?? (binding.generation === null ? 'room_deleted' : 'edit_rejected'))
      return
    }
    try {
      const clocks = Y.decodeStateVector(Y.encodeStateVector(doc))
      owner.applyCopy(updates, unsaved)
      const writer = unsaved ? writers[erasedUpdate(doc, updates, clocks)] : undefined
      if (writer !== undefined) void keepErased(writer)
    } catch (cause) {
      // The copy is damaged and may be partly applied. Later edits could never be merged, so the room closes.
      copy.stop()
      copy.setAside('offline_failed')
      owner.close(offlineFailed(cause))
    }
  }

  async function keepErased(writer: number): Promise<void> {
    owner.overwritten(await copy.stateSeenBy(writer))
    // Once the copy states the deletion, no other window or visit reports it again.
    copy.write(saves.hasUnsaved, Y.encodeStateAsUpdate(doc, Y.encodeStateVector(doc)))
  }

  /** A connected window has sent all that it has, and the server judges that. Any other may hold what was rejected. */
  function leaveCopy(reason: SymphonyErrorCode): void {
    if (reason === 'room_deleted' || reason === 'room_reset' || (saves.hasUnsaved && !owner.isConnected)) {
      const code = SET_ASIDE_CODES.includes(reason) ? reason : 'edit_rejected'
      owner.close(new SymphonyError(code, `Another window has set this room's copy aside (${reason}).`))
    } else copy.replace({ ...binding }, saves.hasUnsaved)
  }

  return copy
}

/** Reads what other windows write to the copy, and holds the room's lock so that none sends it in the background. */
export function shareCopy(database: Database, owner: CopyOwner, copy: OfflineCopy): void {
  let timer: ReturnType<typeof setTimeout> | undefined
  let lock: AbortController
  const read = () => {
    timer = undefined
    copy.refresh()
  }
  const hold = () => {
    lock = new AbortController()
    const released = new Promise((resolve) => lock.signal.addEventListener('abort', resolve))
    database.lock(owner.name, 'shared', lock.signal, () => released)
  }
  const stopListening = database.changes.on(({ room, by }) => {
    if (room !== owner.name || by === copy) return
    timer ??= setTimeout(read, READ_AFTER_MS[owner.isConnected ? 'connected' : 'offline'])
  })
  const stopWatchingPage = onPageCache(() => lock.abort(), hold)
  hold()
  owner.closing.addEventListener('abort', () => {
    clearTimeout(timer)
    stopListening()
    stopWatchingPage()
    lock.abort()
  })
}
