import { MOVED_REASON } from '@symphony/protocol'
import { until } from '@symphony/testkit'
import type { RawClient } from '../../testing/raw-client.ts'
import type { Stage as WholeStage } from './stage.ts'

type Stage = Pick<WholeStage, 'join' | 'defer'>

const EDIT_MS = 100
const DELETE_EVERY = 4

interface Edit {
  key: string
  deletes: boolean
  client: RawClient
  /** Its place among the client's updates, from 1. */
  number: number
}

const isSaved = ({ client, number }: Edit) => client.savedCount >= number
const isOpen = ({ socket }: RawClient) => socket.readyState === socket.OPEN

function unlessMoved(error: Error) {
  if (!error.message.includes(MOVED_REASON)) throw error
}

const itemsOf = (client: RawClient) => client.doc.getMap<number>('items')

/** Writes at one server. When its connection is lost, so is its copy, and it goes on as a new client. */
class Writer {
  readonly edits: Edit[] = []
  readonly room: string
  readonly server: { url: string }
  client: RawClient | null = null
  readonly #stage: Stage
  #joining = false
  /** What the present writer has added and not deleted. */
  #keys: string[] = []

  constructor(stage: Stage, server: { url: string }, room: string) {
    this.#stage = stage
    this.server = server
    this.room = room
  }

  tick(writing: boolean) {
    if (!this.client || !isOpen(this.client)) void this.#refill()
    else if (writing) this.#edit(this.client, this.#keys.length > 1 && this.edits.length % DELETE_EVERY === 0)
  }

  deleteOne() {
    if (this.client && isOpen(this.client) && this.#keys.length > 0) this.#edit(this.client, true)
  }

  #edit(client: RawClient, deletes: boolean) {
    const key = deletes ? (this.#keys.shift() as string) : `${client.doc.clientID}/${client.sentCount}`
    if (deletes) {
      itemsOf(client).delete(key)
    } else {
      itemsOf(client).set(key, client.sentCount)
      this.#keys.push(key)
    }
    this.edits.push({ key, deletes, client, number: client.sentCount })
  }

  async #refill() {
    if (this.#joining) return
    this.#joining = true
    this.client = null
    this.#keys = []
    this.client = await this.#stage.join(this.server, this.room).catch(() => null)
    this.#joining = false
  }
}

/** Writers who add and delete items, and never send an edit twice. What was saved can only come back from the cluster. */
export class Traffic {
  /** One room is on every server, and each server has one to itself, which no other server's memory can repair. */
  readonly rooms: string[]
  readonly #writers: Writer[]
  #writing = true

  constructor(stage: Stage, servers: { url: string }[], roomPrefix = '') {
    this.#writers = servers.flatMap((server, index) =>
      ['shared', `own-${index}`].map((r) => new Writer(stage, server, roomPrefix + r)),
    )
    this.rooms = [...new Set(this.#writers.map((writer) => writer.room))]
    const timer = setInterval(() => {
      for (const writer of this.#writers) writer.tick(this.#writing)
    }, EDIT_MS)
    stage.defer(() => clearInterval(timer))
  }

  /** Waits until every writer, or each at these servers, has had several edits saved that were made from now on. */
  async flows(servers?: { url: string }[]) {
    const writers = this.#writers.filter((writer) => servers?.includes(writer.server) ?? true)
    const waits = writers.map(({ edits, room, server }) => {
      const from = edits.length
      const hasFlowed = () => edits.slice(from).filter(isSaved).length > DELETE_EVERY
      return until(`edits to be saved in ${room} at ${server.url}`, hasFlowed)
    })
    await Promise.all(waits)
  }

  /** Ends the writing with a deletion from each writer, which moves no state vector. */
  endWithDeletions() {
    this.#writing = false
    for (const writer of this.#writers) writer.deleteOne()
  }

  /** Waits until all that the present writers sent is saved. One whose room moves meanwhile is gone, like any other. */
  async saved() {
    await Promise.all(this.#writers.map(({ client }) => client && isOpen(client) && client.saved().catch(unlessMoved)))
  }

  /** How this copy of a room breaks P1. */
  losses(room: string, copy: RawClient) {
    const edits = this.#writers.flatMap((writer) => (writer.room === room ? writer.edits : []))
    const lastEdits = new Map(edits.map((edit) => [edit.key, edit]))
    return [...lastEdits.values()]
      .filter((edit) => isSaved(edit) && itemsOf(copy).has(edit.key) === edit.deletes)
      .map(({ key, deletes }) => `${room}: the saved ${deletes ? 'deletion' : 'addition'} of ${key} is lost`)
  }

  /** How the writers' own copies break P1 or P2. No new connection is made to look, since that would prompt a check. */
  faults() {
    return this.#writers.flatMap(({ client, room, server }) => {
      if (!client || !isOpen(client)) return [`${room}: nobody is connected at ${server.url}`]
      const others = this.#writers.flatMap((writer) => (writer.room === room && writer.client ? [writer.client] : []))
      const lacked = others.flatMap((other) => [...itemsOf(other).keys()].filter((key) => !itemsOf(client).has(key)))
      return [...this.losses(room, client), ...lacked.map((key) => `${room}: ${server.url} differs in ${key}`)]
    })
  }
}
