import { SymphonyClient } from '@symphony/client'
import { Symphony } from '@symphony/node'
import { onTestFinished } from 'vitest'
import { WebSocket } from 'ws'

/** An SDK user in a room, until the test ends. `sockets` holds each WebSocket that it opened. */
export async function enter({ url, secret }, name, transport = 'auto') {
  const token = await new Symphony({ url, secret }).token({ user: 'ada', rooms: { '*': 'write' } })
  const sockets = []
  class Recorded extends WebSocket {
    constructor(...args) {
      super(...args)
      sockets.push(this)
    }
  }
  const client = new SymphonyClient(url.replace('http', 'ws'), { token, transport, WebSocket: Recorded })
  const room = client.enter(name)
  const statuses = []
  room.subscribe('status', (status) => statuses.push(status))
  const leave = () => client.leave(name)
  onTestFinished(leave)
  await room.synced()
  const text = room.doc.getText('body')
  async function write(words) {
    text.insert(text.length, words)
    await room.saved()
  }
  return { room, sockets, statuses, leave, write, read: () => text.toString() }
}

/** Logs in to the dashboard as its page does, and gives a way to ask it for more. */
export async function logIn({ url, secret }) {
  const token = await new Symphony({ url, secret }).token({ user: 'ops', admin: true })
  const answer = await fetch(`${url}/dashboard/api/session`, {
    method: 'POST',
    headers: { origin: url, 'content-type': 'application/json' },
    body: JSON.stringify({ token }),
  })
  if (!answer.ok) throw new Error(`The login got ${answer.status}: ${await answer.text()}`)
  const [cookie] = answer.headers.get('set-cookie').split(';')
  return (path) => fetch(`${url}/dashboard${path}`, { headers: { cookie } })
}
