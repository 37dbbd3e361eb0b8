import { Download } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { request, syncPath } from '../data/api.ts'
import { useAction } from '../data/useAction.ts'
import { type Polled, usePoll } from '../data/usePoll.ts'
import { Failure, Notice, Pending } from '../parts/Notice.tsx'
import { Panel } from '../parts/Page.tsx'
import { JsonTree, type Unfolded } from './JsonTree.tsx'
import { titleOf, type Version, versionPath } from './Versions.tsx'

const FORMATS = [
  { label: 'JSON', route: 'json', extension: 'json' },
  { label: 'Yjs', route: 'doc', extension: 'yjs' },
]

interface Props {
  name: string
  current: Polled<object>
  /** Shown in place of the current document. */
  version: Version | null
  onBack(): void
}

export function Document({ name, current, version, onBack }: Props): ReactNode {
  const [unfolded] = useState<Unfolded>(() => new Map())
  const path = version ? versionPath(name, version) : syncPath(name)
  const kept = usePoll<object>(version && `${path}/json`, 3_600_000)
  const { data, error, outdated } = version ? kept : current
  const isEmpty = useMemo(() => data && Object.keys(data).length === 0, [data])
  const download = useAction()
  const file = encodeURIComponent(name) + (version ? `.${version.id}` : '')

  return (
    <Panel
      title="Document"
      tools={FORMATS.map(({ label, route, extension }) => (
        <button
          key={route}
          type="button"
          className="button quiet"
          aria-label={`Download ${label}`}
          disabled={!data}
          onClick={() => download.run(() => save(`${path}/${route}`, `${file}.${extension}`))}
        >
          <Download size={14} /> {label}
        </button>
      ))}
    >
      {version && (
        <div className="viewing spread" role="status">
          <span className="name">
            Viewing <strong>{titleOf(version)}</strong>
          </span>
          <button type="button" className="button" onClick={onBack}>
            Back to live
          </button>
        </div>
      )}
      <Failure error={download.error} />
      {outdated ? (
        <Pending />
      ) : isEmpty || error?.code === 'room_not_found' ? (
        <Notice title="The document is empty">{!version && 'Edits show here as they are made.'}</Notice>
      ) : data ? (
        <JsonTree key={path} value={data} unfolded={unfolded} />
      ) : (
        <Pending error={error} />
      )}
    </Panel>
  )
}

/** Fetches first, so that an error is shown rather than saved as the file. */
async function save(path: string, file: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path)).blob())
  Object.assign(document.createElement('a'), { href, download: file }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
