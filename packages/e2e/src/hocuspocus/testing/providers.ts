// The unmodified Hocuspocus provider, in each of its major versions.
import * as version4 from '@hocuspocus/provider'
import { until } from '@symphony/testkit'
import * as version2 from 'hocuspocus-provider-2'
import * as version3 from 'hocuspocus-provider-3'
import { onTestFinished } from 'vitest'
import { WebSocket } from 'ws'
import * as Y from 'yjs'

/** As in a browser, an error that nobody listens for is no exception, and promises settle between events. */
class PageSocket extends WebSocket {
  constructor(url: string) {
    super(url, { allowSynchronousEvents: false })
    this.on('error', () => {})
  }
}

/** Node 20 has no global socket class, and version 2 takes no other for a socket of its own. It keeps the one it finds. */
function construct(Class, options) {
  const before = Object.getOwnPropertyDescriptor(globalThis, 'WebSocket')
  Object.assign(globalThis, { WebSocket: PageSocket })
  try {
    return new Class(options)
  } finally {
    if (before) Object.defineProperty(globalThis, 'WebSocket', before)
    else Reflect.deleteProperty(globalThis, 'WebSocket')
  }
}

const LIBRARIES = { 2: version2, 3: version3, 4: version4 }
const SYNC_STATUS = 8

export const VERSIONS = [2, 3, 4]

/** `finished` registers a clean-up with the test. */
export function providersOf(version, finished = onTestFinished) {
  const { HocuspocusProvider, HocuspocusProviderWebsocket } = LIBRARIES[version]

  /** A socket for several documents. */
  function socket({ url }, options = {}) {
    const websocketProvider = construct(HocuspocusProviderWebsocket, { url: `${url}/hocuspocus`, ...options })
    finished(() => websocketProvider.destroy())
    return { websocketProvider }
  }

  /** A provider with what it has been told. `where` is a server, or a `socket`. */
  function open(where, name = 'room', { path = '/hocuspocus', document = new Y.Doc(), ...options } = {}) {
    const seen = { denials: [], stateless: [], scopes: [], closes: [], surplus: 0 }
    const { websocketProvider } = where
    const provider = construct(HocuspocusProvider, {
      ...(websocketProvider ? { websocketProvider } : { url: where.url + path }),
      name,
      document,
      onAuthenticationFailed: ({ reason }) => seen.denials.push(reason),
      onAuthenticated: () => seen.scopes.push(provider.authorizedScope),
      onStateless: ({ payload }) => seen.stateless.push(payload),
      ...options,
    })
    // Later versions hide a confirmation too many, which would count for the next edit.
    provider.on('message', ({ message }) => {
      message.readVarString()
      if (message.readVarUint() === SYNC_STATUS && provider.unsyncedChanges <= 0) seen.surplus++
    })
    const { websocketProvider: ownSocket } = provider.configuration
    ownSocket.on('close', ({ event }) => seen.closes.push(event.code))
    if (websocketProvider && version > 2) provider.attach()
    finished(() => {
      provider.destroy()
      if (!websocketProvider) ownSocket.destroy()
    })
    const text = document.getText('text')
    const user = {
      provider,
      document,
      text,
      seen,
      read: () => text.toString(),
      type: (words) => text.insert(text.length, words),
      /** The states of everyone else. */
      others: () =>
        [...provider.awareness.getStates()].flatMap(([id, state]) => (id === document.clientID ? [] : state)),
      saved: () =>
        until('no unsynced changes', () => provider.synced && provider.unsyncedChanges === 0).then(() => user),
      offline: () => until('the provider to disconnect', () => !provider.synced),
    }
    return user
  }

  return { version, socket, open, join: (...args) => open(...args).saved() }
}

/** Makes a test that plays the scene with every version, side by side since most of it is waiting. */
export const withEachVersion =
  (scene) =>
  async (...row) => {
    const ends = await Promise.allSettled(VERSIONS.map((version) => scene(providersOf(version), ...row)))
    for (const [at, end] of ends.entries())
      if (end.status === 'rejected') throw new Error(`Version ${VERSIONS[at]} failed`, { cause: end.reason })
  }
