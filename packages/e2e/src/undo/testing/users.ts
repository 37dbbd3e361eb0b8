import { expect } from 'vitest'
import WebSocket from 'ws'
import * as Y from 'yjs'
import { startWorld } from '../../sdk/world.ts'

export const start = () => startWorld({ clientOptions: { WebSocket } })

/** A type's content with its formats, as plain data. */
export function contentOf(value) {
  if (value instanceof Y.Text) {
    const text = []
    for (const { insert, attributes = {} } of value.toDelta()) {
      const formats = JSON.stringify(Object.entries(attributes).sort())
      for (const letter of insert) text.push(letter + formats)
    }
    return { text }
  }
  if (value instanceof Y.Array) return value.map(contentOf)
  if (!(value instanceof Y.Map)) return value
  const fields = {}
  value.forEach((field, key) => {
    fields[key] = contentOf(field)
  })
  return fields
}

/** Resolves once all are connected, and have all of each other's edits. */
export async function meet(rooms) {
  const stateOf = ({ doc }) => Y.encodeSnapshot(Y.snapshot(doc)).join()
  for (const room of rooms) room.connect()
  await Promise.all(rooms.map((room) => room.synced()))
  const isSettled = () => rooms.every((room) => room.saveStatus === 'saved' && stateOf(room) === stateOf(rooms[0]))
  await expect.poll(isSettled, { interval: 2 }).toBe(true)
}
