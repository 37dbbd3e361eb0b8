// Checks and normalizes the server URL and the room names that an app passes in.
import { roomNameProblem } from '@symphony/protocol'
import { SymphonyError } from './errors.ts'

/** The server's address as a WebSocket URL with no trailing slash. */
export function serverUrl(address: string | URL): string {
  const refuse = (problem: string) =>
    new SymphonyError('invalid_url', `The server's URL ${problem}. Give one like "wss://sync.example.com".`)
  let url: URL
  try {
    url = new URL(address)
  } catch {
    throw refuse('cannot be parsed')
  }
  if (!/^(ws|http)s?:$/.test(url.protocol)) throw refuse('must start with ws://, wss://, http:// or https://')
  if (url.search || url.hash || url.username || url.password) {
    throw refuse('cannot have a query, a fragment or credentials')
  }
  const server = `${url.protocol.replace('http', 'ws')}//${url.host}`
  const path = url.pathname.replace(/\/+$/, '')
  // With y-websocket's URL, the server would take the second "rooms" for a part of each room's name.
  const prefix = path.replace(/^\/rooms\/.*|\/rooms$/, '')
  if (prefix === path) return server + path
  throw new SymphonyError('invalid_url', `The SDK adds "/rooms" to the server's URL. Give "${server}${prefix}".`)
}

/** The name as the server knows it, so that two spellings of one name share a room. */
export function roomName(name: string): string {
  const problem = typeof name === 'string' ? roomNameProblem(name) : 'a room name must be a string'
  if (problem) throw new SymphonyError('invalid_room_name', `Bad room name: ${problem}.`)
  return name.normalize('NFC')
}
