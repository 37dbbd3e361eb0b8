import { AppWindow } from 'lucide-react'
import type { ReactElement } from 'react'
import { CopyLink } from '../ui/CopyLink.tsx'

/** Shown on an empty board. Only its buttons take the pointer, so a line can start anywhere else. */
export function Welcome({ isAlone }: { isAlone: boolean }): ReactElement {
  return (
    <section className="message welcome">
      <svg width="190" height="64" aria-hidden="true">
        <rect data-color="blue" x="6" y="12" width="42" height="42" rx="9" transform="rotate(-8 27 33)" />
        <path data-color="orange" d="M64 44c10-30 24-34 24-20s-12 28-2 26 14-30 24-28-2 26 16 16" />
        <circle data-color="green" cx="162" cy="32" r="22" />
      </svg>
      <h2>Draw something together</h2>
      {isAlone ? (
        <>
          <p>
            Drag anywhere to start, or press Enter. Put a second window beside this one, and watch each stroke arrive in
            both.
          </p>
          <div>
            <button type="button" className="button primary" onClick={openSecondWindow}>
              <AppWindow size={16} />
              Open a second window
            </button>
            <CopyLink label="Copy link" />
          </div>
        </>
      ) : (
        <p>You have company. Drag anywhere, and everyone here sees it as you draw.</p>
      )}
    </section>
  )
}

function openSecondWindow(): void {
  const half = Math.round(screen.availWidth / 2)
  // With a size it is a window and not a tab; with no opener it does not inherit this tab's name.
  open(location.href, '_blank', `noopener,left=${half},width=${half},height=${outerHeight}`)
}
