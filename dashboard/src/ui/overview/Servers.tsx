import type { ReactNode } from 'react'
import type { ServerView } from '../../shared/api.ts'
import { bytes, count } from '../format.ts'
import { Ago } from '../parts/Ago.tsx'
import { CatalogPending, Notice } from '../parts/Notice.tsx'
import { Panel } from '../parts/Page.tsx'

const STATES = { live: ['good', 'Live'], draining: ['warn', 'Draining'], gone: ['idle', 'Gone'] }
const LOAD: Array<[label: string, show: (server: ServerView) => string]> = [
  ['Connections', (server) => count(server.connections)],
  ['Rooms', (server) => count(server.rooms)],
  ['Edits/s', (server) => count(server.editsPerSecond)],
  ['CPU', (server) => `${Math.round(server.cpu * 100)}%`],
  ['Memory', (server) => bytes(server.memoryBytes)],
]

export function Servers({ servers }: { servers: ServerView[] | undefined }): ReactNode {
  return (
    <Panel title="Servers">
      {!servers ? (
        <CatalogPending />
      ) : servers.length === 0 ? (
        <Notice title="No server has reported">
          Start <code>symphony serve</code> with the same <code>SYMPHONY_POSTGRES_URL</code> as this dashboard.
        </Notice>
      ) : (
        <ul className="rows">
          {servers.map((server) => (
            <Server key={server.id} server={server} />
          ))}
        </ul>
      )}
    </Panel>
  )
}

function Server({ server }: { server: ServerView }): ReactNode {
  const [tone, state] = STATES[server.state]
  const isGone = server.state === 'gone'
  return (
    <li className="server">
      <div className="spread">
        <span className="name">
          <strong>{server.address}</strong>{' '}
          <code className="muted" title={server.id}>
            {server.id.slice(0, 8)}
          </code>
        </span>
        <span className="muted wide">
          {isGone ? 'last seen' : 'started'} <Ago at={isGone ? server.seenAt : server.startedAt} />
        </span>
        <span className="badge" data-tone={tone}>
          {state}
        </span>
      </div>
      {!isGone && (
        <dl>
          {LOAD.map(([label, show]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{show(server)}</dd>
            </div>
          ))}
        </dl>
      )}
    </li>
  )
}
