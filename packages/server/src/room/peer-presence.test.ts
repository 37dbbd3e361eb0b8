import { expect, test } from 'vitest'
import { VirtualClock } from '../testing/virtual-clock.ts'
import { PeerPresence } from './peer-presence.ts'

test("a newer server's presence and events are ignored", () => {
  const sent = []
  const context = { clock: new VirtualClock(1), journal: { signal: (_room, message) => sent.push(message) } }
  const [there, here] = [0, 1].map(() => new PeerPresence(context, 'room'))
  const signal = { connections: 2, presence: [], events: [Uint8Array.of(7)] }
  there.send(signal, true)
  const [message] = sent

  expect([here.receive(message.with(0, 99)), here.connections]).toEqual([null, 0])
  expect([here.receive(message), here.connections]).toEqual([signal, 2])
})
