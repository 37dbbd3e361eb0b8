import type { ReactElement } from 'react'

/** Fills the page when there is no room to show. */
export function Problem({ title, detail }: { title: string; detail: string }): ReactElement {
  return (
    <main className="message" role="alert">
      <img src="icon.svg" width={44} height={44} alt="Symphony" />
      <h2>{title}</h2>
      <p>{detail}</p>
      <a className="button primary" href={location.pathname}>
        Open the default room
      </a>
    </main>
  )
}
