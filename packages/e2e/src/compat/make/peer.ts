import assert from 'node:assert/strict'
import { SymphonyClient } from '@symphony/client'
import { Symphony } from '@symphony/node'
import { until } from '@symphony/testkit'
import { WebSocket } from 'ws'
import { authorization, ROOM_PATH, SERVER_HEADER } from '../../../../server/src/cluster/peer/protocol.ts'
import { connectRedis } from '../testing/dumps.ts'
import { fromBase64, SECRET, toBase64 } from '../testing/releases.ts'

/** What a server tells the others of a room: its news on Redis, and its handover. */
export async function overhearPeer({ servers: [server], redis }, room) {
  const listener = connectRedis(redis)
  const news = []
  listener.on('pmessageBuffer', (_pattern, channel, bytes) => news.push([String(channel), toBase64(bytes)]))
  await listener.psubscribe(`*${room}*`)
  const token = await new Symphony({ url: server.url, secret: SECRET }).token({ user: 'bo', rooms: { '*': 'write' } })
  const client = new SymphonyClient(server.url, { WebSocket, token })
  const [presence, event] = [{ cursor: 'elsewhere' }, { wave: 'from afar' }]
  const entered = client.enter(room, { presence })
  const heard = (words) => news.some(([, bytes]) => fromBase64(bytes).includes(words))
  await entered.synced()
  // The server learns that it has company when it next appends.
  entered.newText('other').insert(0, 'An edit')
  await until('the presence to be published', () => heard(presence.cursor))
  entered.broadcast(event)
  await until('the event to be published', () => heard(event.wave))
  listener.disconnect()

  const joined = server
    .output()
    .split('\n')
    .findLast((line) => line.includes('joined the cluster'))
  const { server: id, address } = JSON.parse(joined)
  const target = `${ROOM_PATH}?name=${room}`
  const at = Date.now()
  const headers = { [SERVER_HEADER]: id, authorization: authorization(SECRET, { server: id, method: 'GET', target }) }
  const response = await fetch(`http://${address}${target}`, { headers })
  assert.equal(response.status, 200)
  const handover = toBase64(await response.arrayBuffer())
  client.leave(room)
  return {
    room,
    server: { id, address },
    request: { at, target, headers },
    handover,
    news,
    user: 'bo',
    presence,
    event,
  }
}
