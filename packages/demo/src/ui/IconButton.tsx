import type { LucideIcon } from 'lucide-react'
import type { ReactElement } from 'react'

type Props = { icon: LucideIcon; label: string; keys?: string; disabled?: boolean; className?: string; onClick(): void }

export function IconButton({ icon: Icon, label, keys, disabled, className = '', onClick }: Props): ReactElement {
  return (
    <button
      type="button"
      className={`icon-button ${className}`}
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      // A button that is really disabled drops the keyboard's focus, as when the last step is undone.
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      <Icon size={18} />
    </button>
  )
}
