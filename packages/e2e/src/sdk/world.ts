import { SymphonyClient } from '@symphony/client'
import { startServer } from '@symphony/server'
import { freePort, tcpProxy, tempDir } from '@symphony/testkit'
import { afterAll, onTestFinished } from 'vitest'

async function restartableServer(serverOptions) {
  // Not port 0: during a restart, the system could give that one to any outgoing connection.
  const options = { port: await freePort(), auth: 'off', dataDir: tempDir(), versionInterval: 'off', ...serverOptions }
  let server = await startServer(options)
  return {
    url: server.url,
    port: server.port,
    close: () => server.close(),
    async restart(changes = {}) {
      await server.close()
      server = await startServer({ ...options, ...changes })
    },
  }
}

/** A real server and its users, for the length of one test. `setUp.clientOptions` chooses their transport. */
export async function startWorld(setUp, serverOptions = {}) {
  const server = await restartableServer(serverOptions)
  onTestFinished(server.close)
  return worldOn(server, setUp, 'room')
}

/** Gives a `startWorld` whose tests share a server if their options are the same. Each has a `name` for its room. */
export function sharedWorlds() {
  const servers = new Map()
  let rooms = 0
  afterAll(() => Promise.all([...servers.values()].map((server) => server.close())))
  return async (setUp, serverOptions = {}) => {
    const key = JSON.stringify(serverOptions)
    if (!servers.has(key)) servers.set(key, await restartableServer(serverOptions))
    return worldOn(servers.get(key), setUp, `room-${++rooms}`)
  }
}

function worldOn(server, setUp, ownName) {
  const cleanUps = []
  onTestFinished(async () => {
    for (const cleanUp of cleanUps) await cleanUp()
  })

  function enter(url, name, enterOptions) {
    const client = new SymphonyClient(url, setUp.clientOptions)
    const room = client.enter(name, enterOptions)
    const errors = []
    room.subscribe('error', (error) => errors.push(error))
    cleanUps.push(() => client.logout())
    return { client, room, errors }
  }

  const api = (path, request) => fetch(`${server.url.replace('ws', 'http')}/api/rooms/${path}`, request)

  return {
    url: server.url,
    name: ownName,
    /** Enters without waiting. */
    enter: (name = ownName, enterOptions = {}) => enter(server.url, name, enterOptions),
    /** Enters and waits for the first sync. */
    async join(name = ownName, enterOptions = {}) {
      const user = enter(server.url, name, enterOptions)
      await user.room.synced()
      return user
    },
    /** Joins over a `line` that the test can break. */
    async joinOverLine(name = ownName, enterOptions = {}) {
      const line = await tcpProxy(server.port)
      const user = enter(`ws://127.0.0.1:${line.port}`, name, enterOptions)
      cleanUps.push(() => line.close())
      await user.room.synced()
      return { ...user, line }
    },
    /** Enters by another URL than the server's own. */
    enterAt: (url) => enter(url, ownName),
    api,
    /** The document as the running server has it. */
    json: async (name = ownName) => (await api(`${encodeURIComponent(name)}/json`)).json(),
    restart: server.restart,
  }
}
