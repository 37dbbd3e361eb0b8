import { describe } from 'vitest'
import { documentBehaviour } from './document.ts'
import { lifecycleBehaviour } from './lifecycle.ts'
import { manyRoomsBehaviour } from './many-rooms.ts'
import { presenceBehaviour } from './presence.ts'
import { reconnectingBehaviour } from './reconnecting.ts'
import { startingAfreshBehaviour } from './starting-afresh.ts'
import { subdocsBehaviour } from './subdocs.ts'
import { subdocsAccessBehaviour } from './subdocs-access.ts'
import { sharedWorlds } from './world.ts'

/** What the SDK promises, whatever the transport. */
export function sdkBehaviour(setUp) {
  const startWorld = sharedWorlds()
  const start = (serverOptions, clientOptions) =>
    startWorld({ clientOptions: { ...setUp.clientOptions, ...clientOptions } }, serverOptions)
  describe('documents', () => documentBehaviour(start))
  describe('presence and events', () => presenceBehaviour(start))
  describe('entering and leaving', () => lifecycleBehaviour(start))
  describe('many rooms', () => manyRoomsBehaviour(start))
  describe('reconnecting', () => reconnectingBehaviour(start))
  describe('working apart, and starting afresh', () => startingAfreshBehaviour(start))
  describe('subdocuments', () => subdocsBehaviour(start))
  describe('subdocuments and tokens', () => subdocsAccessBehaviour(setUp))
}
