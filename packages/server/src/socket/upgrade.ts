import { type IncomingMessage, STATUS_CODES } from 'node:http'
import type { Socket } from 'node:net'
import { SUBPROTOCOL } from '@symphony/protocol'
import { WebSocketServer } from 'ws'
import { Refusal, serverFailed } from '../errors.ts'
import { PROBLEM_TYPE, type Problem, problemOf } from '../http/problem.ts'
import type { ConnectionListener } from '../ports.ts'
import type { Hub } from '../room/hub.ts'
import { Heartbeat } from '../transport/heartbeat.ts'
import { ROOMS_PATH, roomAt } from '../transport/room-path.ts'
import type { Strangers } from '../transport/strangers.ts'
import { ClientSocket, SocketConnection } from './connection.ts'

function destroy(this: Socket): void {
  this.destroy()
}

function turnAway(socket: Socket, problem: Problem): void {
  const body = JSON.stringify(problem)
  const head = [
    `HTTP/1.1 ${problem.status} ${STATUS_CODES[problem.status]}`,
    'Connection: close',
    `Content-Type: ${PROBLEM_TYPE}`,
    `Content-Length: ${Buffer.byteLength(body)}`,
  ]
  socket.once('finish', destroy).end(`${head.join('\r\n')}\r\n\r\n${body}`)
}

/** @throws Refusal if only other versions are offered: taken for a stock client, it would be told that one was agreed. */
function offersSubprotocol({ headers }: IncomingMessage): boolean {
  const offered = headers['sec-websocket-protocol']?.split(',').map((name) => name.trim()) ?? []
  if (offered.includes(SUBPROTOCOL)) return true
  if (!offered.some((name) => name.startsWith('symphony.'))) return false
  throw new Refusal('malformed', `this server speaks ${SUBPROTOCOL}, and the client does not: upgrade Symphony`)
}

/** The WebSocket transport. */
export class SocketServer {
  readonly #hub: Hub
  readonly #heartbeat: Heartbeat<SocketConnection>
  readonly #strangers: Strangers
  readonly #server: InstanceType<typeof WebSocketServer>

  constructor(hub: Hub, strangers: Strangers) {
    this.#hub = hub
    this.#heartbeat = new Heartbeat(hub.context)
    this.#strangers = strangers
    this.#server = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      autoPong: false,
      maxPayload: hub.context.limits.messageBytes,
      WebSocket: ClientSocket as never,
      // A browser fails the connection unless one of the protocols that it offered is chosen.
      handleProtocols: (offered) => (offered.has(SUBPROTOCOL) ? SUBPROTOCOL : ([...offered][0] ?? false)),
    })
  }

  /**
   * A `symphony.v1` client is let in whatever its token, and hears of a refusal in a close frame, which a browser can read.
   * Others are refused here, since older stock clients back off only when the upgrade fails.
   */
  async upgrade(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    socket.on('error', destroy)
    const url = request.url ?? ''
    const queryAt = url.includes('?') ? url.indexOf('?') : url.length
    if (!url.startsWith(ROOMS_PATH)) {
      turnAway(socket, problemOf({ status: 404, code: 'not_found', message: `sockets open at ${ROOMS_PATH}<room>` }))
      return
    }
    const name = roomAt(url.slice(0, queryAt))
    try {
      this.#hub.gate.checkOrigin(request.headers)
      if (offersSubprotocol(request)) {
        this.#accept(request, socket, head, (connection) => {
          connection.showLife()
          const newcomer = this.#hub.greet(connection, name)
          this.#strangers.watch(socket, newcomer)
          return newcomer
        })
        return
      }
      const token = queryAt < url.length ? new URLSearchParams(url.slice(queryAt)).get('token') : null
      const admission = await this.#hub.admit(name, await this.#hub.authorize(name, token))
      if (!this.#accept(request, socket, head, (connection) => this.#hub.seat(connection, admission)))
        admission.release()
    } catch (error) {
      const isRefusal = error instanceof Refusal
      if (isRefusal) this.#hub.context.events.emit('refused', name, error)
      else this.#hub.context.events.emit('failed', name, error)
      turnAway(socket, problemOf(isRefusal ? error : serverFailed()))
    }
  }

  stop(): void {
    this.#heartbeat.stop()
    for (const connection of this.#heartbeat.connections()) connection.terminate()
  }

  /** False if the handshake was invalid or the client has gone. */
  #accept(
    request: IncomingMessage,
    socket: Socket,
    head: Buffer,
    start: (connection: SocketConnection) => ConnectionListener,
  ): boolean {
    let accepted = false
    // The handshake and the room's greeting leave in one write.
    socket.cork()
    this.#server.handleUpgrade(request, socket, head, (ws) => {
      accepted = true
      socket.off('error', destroy)
      const connection = new SocketConnection(
        this.#hub.context,
        ws as ClientSocket,
        socket,
        this.#heartbeat.nextGroup(),
      )
      connection.listener = start(connection)
    })
    socket.uncork()
    return accepted
  }
}
