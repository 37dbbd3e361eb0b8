import { type ReactElement, useState, useSyncExternalStore } from 'react'
import { hooks } from '../room.ts'
import { CopyLink } from '../ui/CopyLink.tsx'
import { initialsOf, MAX_NAME_LENGTH, type Profile, parseProfile, tinted } from './profile.ts'

type Props = { self: Profile; onRename(name: string): void }

/** How many circles the others get. If there are more people than that, the last one counts the rest. */
const CIRCLES = { wide: 4, narrow: 2 }
const narrow = matchMedia('(max-width: 640px)')

function onWidthChange(listener: () => void): () => void {
  narrow.addEventListener('change', listener)
  return () => narrow.removeEventListener('change', listener)
}

/** Who is here, with this user last, beside the field that renames them. */
export function People({ self, onRename }: Props): ReactElement {
  // Only the profiles are selected, so a cursor that moves renders nothing here.
  const others = hooks.useOthers((all) =>
    all.map(({ clientId, presence }) => ({ clientId, ...parseProfile(presence) })),
  )
  // The field may be empty while it is edited; the name never is.
  const [typed, setTyped] = useState<string | null>(null)
  const circles = useSyncExternalStore(onWidthChange, () => (narrow.matches ? CIRCLES.narrow : CIRCLES.wide))
  const shown = others.length > circles ? circles - 1 : circles
  const rest = others.slice(shown)

  return (
    <div className="panel people">
      <ul aria-label="People here">
        {others.slice(0, shown).map((other) => (
          <Avatar key={other.clientId} profile={other} label={other.name} />
        ))}
        {rest.length > 0 && (
          <li className="avatar" aria-label={`${rest.length} more`} title={rest.map(({ name }) => name).join(', ')}>
            +{rest.length}
          </li>
        )}
        <Avatar profile={self} label={`${self.name} (you)`} />
      </ul>
      <input
        className="name"
        type="text"
        aria-label="Your name"
        title="Change your name"
        autoComplete="off"
        spellCheck={false}
        maxLength={MAX_NAME_LENGTH}
        value={typed ?? self.name}
        onChange={({ target: { value } }) => {
          setTyped(value)
          if (value.trim()) onRename(value.trim())
        }}
        onBlur={() => setTyped(null)}
        onKeyDown={({ key, nativeEvent, currentTarget }) => {
          if ((key === 'Enter' || key === 'Escape') && !nativeEvent.isComposing) currentTarget.blur()
        }}
      />
      <CopyLink label="Share" />
    </div>
  )
}

function Avatar({ profile, label }: { profile: Profile; label: string }): ReactElement {
  return (
    <li className="avatar" style={tinted(profile.tint)} aria-label={label} title={label}>
      {initialsOf(profile.name)}
    </li>
  )
}
