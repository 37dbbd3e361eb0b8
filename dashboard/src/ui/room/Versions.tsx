import { type ReactNode, useState } from 'react'
import { post, syncPath, withQuery } from '../data/api.ts'
import { useAction } from '../data/useAction.ts'
import { usePoll } from '../data/usePoll.ts'
import { bytes } from '../format.ts'
import { Ago } from '../parts/Ago.tsx'
import { Confirm } from '../parts/Confirm.tsx'
import { Failure, Notice, Pending } from '../parts/Notice.tsx'
import { Panel } from '../parts/Page.tsx'

const PAGE_SIZE = 10

export interface Version {
  id: string
  name: string
  createdAt: string
  sizeBytes: number
}

interface Props {
  name: string
  viewed: Version | null
  onView(version: Version | null): void
  onRestored(): void
}

export function titleOf(version: Version): string {
  return version.name || 'Unnamed version'
}

export function versionPath(room: string, { id }: Version): string {
  return `${syncPath(room)}/versions/${encodeURIComponent(id)}`
}

export function Versions({ name, viewed, onView, onRestored }: Props): ReactNode {
  const path = `${syncPath(name)}/versions`
  const [cursors, setCursors] = useState<string[]>([])
  const [title, setTitle] = useState('')
  const [restoring, setRestoring] = useState<Version | null>(null)
  const keeping = useAction()
  const cursor = cursors.at(-1)
  const { data, error, outdated, refresh } = usePoll<{ versions: Version[]; nextCursor: string | null }>(
    withQuery(path, { limit: PAGE_SIZE, ...(cursor && { cursor }) }),
    5000,
  )
  const versions = error?.status === 404 ? [] : data?.versions
  const next = data?.nextCursor

  function showNewest(): void {
    setCursors([])
    refresh()
  }
  async function keep(): Promise<void> {
    await post(path, { name: title.trim() || 'Kept from the dashboard' })
    setTitle('')
    showNewest()
  }
  async function restore(version: Version): Promise<void> {
    await post(`${versionPath(name, version)}/restore`)
    onView(null)
    onRestored()
    showNewest()
  }

  return (
    <Panel title="Versions">
      <form
        className="keep"
        onSubmit={(event) => {
          event.preventDefault()
          void keeping.run(keep)
        }}
      >
        <input
          aria-label="Version name"
          placeholder="Name this version"
          maxLength={200}
          value={title}
          onChange={(event) => setTitle(event.target.value)}
        />
        <button type="submit" className="button" aria-disabled={keeping.busy}>
          Keep
        </button>
      </form>
      <Failure error={keeping.error} />
      {!versions ? (
        <Pending error={error} />
      ) : versions.length === 0 && !cursor && !next ? (
        <Notice title="No versions">Keep one to come back to this state later.</Notice>
      ) : (
        <ul className="rows">
          {versions.map((version) => (
            <li key={version.id} className="spread" aria-current={version.id === viewed?.id}>
              <span className="name" title={version.name}>
                <strong>{titleOf(version)}</strong>
                <small className="muted">
                  <Ago at={Date.parse(version.createdAt)} /> · {bytes(version.sizeBytes)}
                </small>
              </span>
              <button
                type="button"
                className="button quiet"
                aria-label={`View ${titleOf(version)}`}
                onClick={() => onView(version)}
              >
                View
              </button>
              <button
                type="button"
                className="button quiet"
                aria-label={`Restore ${titleOf(version)}`}
                onClick={() => setRestoring(version)}
              >
                Restore
              </button>
            </li>
          ))}
        </ul>
      )}
      {(cursor || next) && (
        <footer>
          <button type="button" className="button" disabled={!cursor} onClick={() => setCursors(cursors.slice(0, -1))}>
            Newer
          </button>
          <button
            type="button"
            className="button"
            disabled={!next}
            onClick={() => next && !outdated && setCursors([...cursors, next])}
          >
            Older
          </button>
        </footer>
      )}
      {restoring && (
        <Confirm
          title="Restore this version?"
          verb="Restore"
          action={() => restore(restoring)}
          onClose={() => setRestoring(null)}
        >
          The document goes back to <strong>{titleOf(restoring)}</strong> for everyone in the room. Its present state is
          kept as a version first.
        </Confirm>
      )}
    </Panel>
  )
}
