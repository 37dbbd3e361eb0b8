import { FileText, Shapes } from 'lucide-react'
import type { ReactElement } from 'react'
import { followLink, linkTo, type View } from '../route.ts'

const VIEWS = [
  { view: 'board', label: 'Board', icon: Shapes },
  { view: 'text', label: 'Text', icon: FileText },
] as const

/** Links to the two pages of this room. */
export function Views({ current }: { current: View }): ReactElement {
  return (
    <nav className="panel views" aria-label="Pages">
      {VIEWS.map(({ view, label, icon: Icon }) => (
        <a
          key={view}
          href={linkTo({ view })}
          onClick={followLink}
          aria-label={label}
          aria-current={view === current ? 'page' : undefined}
        >
          <Icon size={16} />
          <span>{label}</span>
        </a>
      ))}
    </nav>
  )
}
