import { SymphonyClient } from '@symphony/client'
import { officeProxy } from '@symphony/testkit'
import { onTestFinished } from 'vitest'

/** A proxy before these servers, until the test ends. */
export async function office(servers, rules = {}) {
  const proxy = await officeProxy(
    servers.map(({ port }) => port),
    rules,
  )
  onTestFinished(proxy.close)
  return proxy
}

/** An SDK user, by default one who polls, with each status and error that it has met. */
export function visit({ url }, options = {}, name = 'room') {
  const client = new SymphonyClient(url, { transport: 'http', ...options })
  const room = client.enter(name)
  const [statuses, errors, events] = [[], [], []]
  room.subscribe('status', (status) => statuses.push(status))
  room.subscribe('error', (error) => errors.push(error))
  room.subscribe('event', ({ event }) => events.push(event))
  const leave = () => client.leave(name)
  onTestFinished(leave)
  return { room, text: room.newText('text'), statuses, errors, events, leave }
}

export const allSynced = (...users) => Promise.all(users.map(({ room }) => room.synced()))
