import { decodeClientMessage, encodeServerMessage } from '@symphony/protocol'
import * as Y from 'yjs'
import { Session } from '../session.ts'
import { Stay } from '../stay.ts'

export const LIMITS = { presenceBytes: 2 ** 16, messageBytes: 2 ** 25, eventsPerSecond: 100 }

/** A line whose other end is the test, for what a real server cannot be made to do on cue. */
class FakeLine {
  sent = []
  queuedBytes = 0
  ended = false
  openedAt = Date.now()

  constructor(handlers, failures) {
    this.handlers = handlers
    this.failures = failures
  }

  send(bytes) {
    this.sent.push(decodeClientMessage(bytes))
  }

  close() {
    this.ended = true
  }

  abort() {
    this.ended = true
  }

  sentOf(type) {
    return this.sent.filter((message) => message.type === type)
  }

  say(message) {
    this.handlers.received(encodeServerMessage(message))
  }

  /** Opens the line and plays the server's part of the handshake, for an empty room. */
  accept(welcome = {}) {
    this.handlers.opened()
    this.welcome(welcome)
  }

  welcome(welcome = {}) {
    const empty = new Y.Doc()
    this.say({
      type: 'welcome',
      user: null,
      info: null,
      access: 'write',
      generation: 0,
      expiresInMs: null,
      limits: LIMITS,
      ...welcome,
    })
    this.say({ type: 'step1', stateVector: Y.encodeStateVector(empty) })
    this.say({ type: 'step2', update: Y.encodeStateAsUpdate(empty) })
  }

  /** The document that a server would hold after this line's edit messages. */
  replay() {
    const doc = new Y.Doc()
    for (const { type, update } of this.sent) if (type === 'step2' || type === 'update') Y.applyUpdate(doc, update)
    return doc
  }
}

export async function fakeRoom(initial = null, token = undefined) {
  const lines = []
  const transport = (handlers, failures) => {
    lines.push(new FakeLine(handlers, failures))
    return lines.at(-1)
  }
  const stay = new Stay('room', new Session(transport, initial, token), () => {})
  stay.enter({})
  const errors = []
  stay.room.subscribe('error', (error) => errors.push(error.code))
  await Promise.resolve()
  return { room: stay.room, stay, lines, line: lines[0], errors }
}
