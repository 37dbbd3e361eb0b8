import { CloseCode } from '@symphony/protocol'
import { type Line, LOST, type Transport } from './transport.ts'

/** How long an upgrade may hang before polling is tried beside it. The server's first message comes with the upgrade. */
const UPGRADE_MS = 3_000
const FIRST_PROBE_MS = 1_000
const LONGEST_PROBE_MS = 60_000
const PROBE_PATIENCE_MS = 10_000

/** What one client's rooms have learnt of the network. */
export interface Network {
  blocksSockets: boolean
}

/** Tries sockets ever more rarely, until one carries a message: some proxies upgrade and then pass nothing on. */
function probe(sockets: Transport, failures: number, works: () => void): () => void {
  let line: Line | undefined
  let timer: ReturnType<typeof setTimeout>
  let waitMs = FIRST_PROBE_MS
  const stop = () => {
    clearTimeout(timer)
    line?.close()
  }
  const later = () => {
    clearTimeout(timer)
    line?.abort()
    timer = setTimeout(() => {
      line = sockets({ opened() {}, received: works, closed: later }, failures)
      timer = setTimeout(later, PROBE_PATIENCE_MS)
    }, waitMs)
    waitMs = Math.min(LONGEST_PROBE_MS, 2 * waitMs)
  }
  later()
  return stop
}

/** Uses a socket where it can, and polls for as long as the server answers only that way. */
export function autoTransport(sockets: Transport, polling: Transport, network: Network): Transport {
  return (handlers, failures) => {
    let socket: Line | undefined
    let poll: Line | undefined
    let timer: ReturnType<typeof setTimeout> | undefined
    let stopProbing: (() => void) | undefined
    let isOpen = false

    function end(how: 'close' | 'abort'): void {
      clearTimeout(timer)
      stopProbing?.()
      socket?.[how]()
      poll?.[how]()
      socket = poll = stopProbing = undefined
    }

    function opened(isBlocked: boolean): void {
      clearTimeout(timer)
      isOpen = true
      network.blocksSockets = isBlocked
      handlers.opened()
    }

    function startPolling(): void {
      clearTimeout(timer)
      poll ??= polling(
        {
          opened() {
            socket?.abort()
            socket = undefined
            stopProbing = probe(sockets, failures, () => {
              network.blocksSockets = false
              end('close')
              handlers.closed(CloseCode.normal, '')
            })
            opened(true)
          },
          received: handlers.received,
          closed(code, reason) {
            poll = undefined
            // A server that cannot be reached either way says nothing about sockets.
            if (!isOpen && code === LOST) network.blocksSockets = false
            if (!socket) handlers.closed(code, reason)
          },
        },
        failures,
      )
    }

    if (network.blocksSockets) startPolling()
    else {
      socket = sockets(
        {
          // It counts as open once it has carried a message.
          opened() {},
          received(message) {
            if (!isOpen) {
              poll?.abort()
              poll = undefined
              opened(false)
            }
            handlers.received(message)
          },
          closed(code, reason) {
            socket = undefined
            // One refusal is more often a server's trouble than the network's rule.
            if (!isOpen && (poll || failures > 0)) startPolling()
            else handlers.closed(code, reason)
          },
        },
        failures,
      )
      timer = setTimeout(startPolling, UPGRADE_MS)
    }

    return {
      send: (message) => (socket ?? poll)?.send(message),
      get queuedBytes() {
        return (socket ?? poll)?.queuedBytes ?? 0
      },
      close: () => end('close'),
      abort: () => end('abort'),
    }
  }
}
