import { SymphonyClient } from '@symphony/client'
import { StrictMode } from 'react'
import { createRoot, hydrateRoot, type Root } from 'react-dom/client'
import { App, type AppProps, LateApp, Status } from './App.tsx'

const sockets: WebSocket[] = []
class CountedSocket extends WebSocket {
  constructor(url: string, protocols?: string | string[]) {
    super(url, protocols)
    sockets.push(this)
  }
}

const container = document.getElementById('root') as HTMLElement
const complaints: string[] = []
console.error = (...parts) => complaints.push(parts.join(' '))
let client: SymphonyClient
let root: Root | undefined

Object.assign(globalThis, {
  renders: [],
  complaints,
  sockets: () => ({
    opened: sockets.length,
    open: sockets.filter(({ readyState }) => readyState <= WebSocket.OPEN).length,
  }),
  show({ url, strict, html, ...props }: Omit<AppProps, 'client'> & { url: string; strict?: boolean; html?: string }) {
    client ??= new SymphonyClient(url, { WebSocket: CountedSocket, transport: 'websocket' })
    const app = <App client={client} {...props} />
    const tree = strict ? <StrictMode>{app}</StrictMode> : app
    if (html) {
      container.innerHTML = html
      root = hydrateRoot(container, tree, { onRecoverableError: console.error })
    } else {
      root ??= createRoot(container)
      root.render(tree)
    }
  },
  showWithoutIndexedDb(url: string) {
    Object.defineProperty(window, 'indexedDB', { value: undefined })
    createRoot(container).render(
      <StrictMode>
        <LateApp client={new SymphonyClient(url, { offline: { user: 'ada' }, transport: 'websocket' })} />
      </StrictMode>,
    )
  },
  showStray: () => createRoot(container, { onUncaughtError: console.error }).render(<Status />),
  logout: () => client.logout(),
  unmount: () => root?.unmount(),
})
