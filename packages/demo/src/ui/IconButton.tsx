import type { LucideIcon } from 'lucide-react'
import type { ReactElement } from 'react'

type Props = {
  icon: LucideIcon
  label: string
  keys?: string
  disabled?: boolean
  pressed?: boolean
  className?: string
  onClick(): void
}

/** The key that shortcuts start with on this device. */
export const MOD: string = /Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl'

export function IconButton({
  icon: Icon,
  label,
  keys,
  disabled,
  pressed,
  className = '',
  onClick,
}: Props): ReactElement {
  return (
    <button
      type="button"
      className={`icon-button ${className}`}
      aria-label={label}
      aria-pressed={pressed}
      title={keys ? `${label} (${keys})` : label}
      // A button that is really disabled drops the keyboard's focus, as when the last step is undone.
      aria-disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      <Icon size={18} />
    </button>
  )
}
