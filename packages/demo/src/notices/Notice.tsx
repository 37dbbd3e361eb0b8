import type { ReactElement, ReactNode } from 'react'

/** A sentence or two, and what can be done about it. */
export function Notice({ text, children }: { text: string; children?: ReactNode }): ReactElement {
  return (
    <div className="panel notice">
      <p role="alert">{text}</p>
      {children}
    </div>
  )
}
