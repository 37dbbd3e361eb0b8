// Each kind of client, on a staged cluster whose servers route.
import { type ClientOptions, SymphonyClient } from '@symphony/client'
import { until } from '@symphony/testkit'
import { WebSocket } from 'ws'
import type { Stage, StagedServer } from '../../cluster/testing/stage.ts'
import { metric } from '../../testing/http.ts'
import { stockProvider } from '../../testing/stock-client.ts'

/** Counts the sockets that it opens. */
export async function sdkUser({ defer }: Stage, { url }: { url: string }, name: string, options: ClientOptions = {}) {
  const user = { sockets: 0 }
  class Counted extends WebSocket {
    constructor(...args: ConstructorParameters<typeof WebSocket>) {
      super(...args)
      user.sockets++
    }
  }
  const client = new SymphonyClient(url, { WebSocket: Counted, ...options })
  defer(() => client.logout())
  const room = client.enter(name)
  await room.synced()
  return Object.assign(user, { client, room, text: room.doc.getText('text') })
}

// Each provider listens for the process's exit.
process.setMaxListeners(100)

export async function stockUser({ defer }: Stage, { url }: { url: string }, name: string) {
  const provider = stockProvider(url, name)
  const user = { provider, awareness: provider.awareness, text: provider.doc.getText('text'), closes: 0 }
  defer(() => provider.doc.destroy())
  await until('a stock client to sync', () => provider.synced)
  provider.on('connection-close', () => user.closes++)
  return user
}

export function metrics(servers: StagedServer[], series: string) {
  return Promise.all(servers.map((server) => metric(server, series)))
}

/** 1 for each server that has the room in memory, and 0 for each other. */
export function holding(servers: StagedServer[], name: string) {
  const count = (server: StagedServer, message: string) =>
    server.logged(message).filter(({ room }) => room === name).length
  return servers.map((server) => count(server, 'room loaded') - count(server, 'room unloaded'))
}
