import { roomNameProblem } from '@symphony/protocol'
import { Trash2 } from 'lucide-react'
import { type ReactNode, use, useState } from 'react'
import type { RoomView } from '../../shared/api.ts'
import { ApiError, request, syncPath, withQuery } from '../data/api.ts'
import { LiveContext } from '../data/live.ts'
import { usePoll } from '../data/usePoll.ts'
import { plural } from '../format.ts'
import { Ago } from '../parts/Ago.tsx'
import { Confirm } from '../parts/Confirm.tsx'
import { CatalogPending, Notice } from '../parts/Notice.tsx'
import { Page, Panel } from '../parts/Page.tsx'
import { SpanPicker } from '../parts/SpanPicker.tsx'
import { Link, navigate, ROOMS } from '../router.tsx'
import { Document } from './Document.tsx'
import { Fullness } from './Fullness.tsx'
import { People } from './People.tsx'
import { RoomCharts } from './RoomCharts.tsx'
import { type Version, Versions } from './Versions.tsx'

export function Room({ name }: { name: string }): ReactNode {
  // Checked here, since the browser would resolve a name such as `..` to another route.
  const problem = roomNameProblem(name)
  if (!problem) return <NamedRoom name={name.normalize('NFC')} />
  return (
    <Absent name="Room" title="This link leads to no room">
      The name is not valid: {problem}.
    </Absent>
  )
}

function Absent({ name, title, children }: { name: string; title: string; children: ReactNode }): ReactNode {
  return (
    <Page title={name}>
      <div className="panel">
        <Notice title={title}>
          {children} See <Link href={ROOMS}>all rooms</Link>.
        </Notice>
      </div>
    </Page>
  )
}

function NamedRoom({ name }: { name: string }): ReactNode {
  const { pulse } = use(LiveContext)
  const [viewed, setViewed] = useState<Version | null>(null)
  const [isDeleting, setDeleting] = useState(false)
  const json = usePoll<object>(`${syncPath(name)}/json`, 1000)
  // A change stays in the pulse for 5 s, by when this has it too, unless the pulse has no space for it.
  const listed = usePoll<RoomView>(withQuery('room', { name }), pulse?.overflow ? 1000 : 3000)
  const room = pulse && (pulse.changed.find(({ id }) => id === name) ?? listed.data)

  // A deletion that failed halfway keeps its dialog, for the error and a second try.
  if (json.error?.status === 410 && !isDeleting) {
    return (
      <Absent name={name} title="This room was deleted">
        It refuses connections until your backend creates it again.
      </Absent>
    )
  }
  if (json.error?.status === 404 && listed.error?.status === 404 && !room) {
    return (
      <Absent name={name} title="There is no room of this name">
        It shows here once someone enters it. Names are case-sensitive.
      </Absent>
    )
  }

  async function remove(): Promise<void> {
    await request(syncPath(name), { method: 'DELETE' }).catch((error: unknown) => {
      // A second try finishes the erasing, and then answers that the room is gone.
      if (!(error instanceof ApiError && error.status === 410)) throw error
    })
    navigate(ROOMS)
  }

  return (
    <Page
      title={name}
      about={
        room?.createdAt ? (
          <>
            Created <Ago at={room.createdAt} /> · last edit <Ago at={room.updatedAt} />
          </>
        ) : (
          'Room'
        )
      }
      tools={
        <>
          <SpanPicker />
          <button type="button" className="button danger" onClick={() => setDeleting(true)}>
            <Trash2 size={14} /> Delete
          </button>
        </>
      }
    >
      <div className="columns">
        <div className="stack">
          <Fullness name={name} />
          <RoomCharts name={name} room={room} />
          <Document name={name} current={json} version={viewed} onBack={() => setViewed(null)} />
        </div>
        <div className="stack">
          <People name={name} />
          <Versions name={name} viewed={viewed} onView={setViewed} onRestored={json.refresh} />
          <Panel title="Held by">
            {room ? (
              <Holders room={room} />
            ) : (
              <CatalogPending error={listed.error?.status === 404 ? undefined : listed.error} />
            )}
          </Panel>
        </div>
      </div>
      {isDeleting && (
        <Confirm title="Delete this room?" verb="Delete room" danger action={remove} onClose={() => setDeleting(false)}>
          Everyone in <strong>{name}</strong> is disconnected, and its document and all its versions are erased. This
          cannot be undone.
        </Confirm>
      )}
    </Page>
  )
}

function Holders({ room }: { room: RoomView }): ReactNode {
  const servers = use(LiveContext).pulse?.servers
  if (room.holders.length === 0) return <Notice title="No server">One loads the room when someone enters it.</Notice>
  return (
    <ul className="rows">
      {room.holders.map(({ server, connections }) => (
        <li key={server} className="spread">
          <span className="name" title={server}>
            {servers?.find(({ id }) => id === server)?.address ?? server}
          </span>
          <span className="muted">{connections > 0 ? plural(connections, 'connection') : 'in memory only'}</span>
        </li>
      ))}
    </ul>
  )
}
