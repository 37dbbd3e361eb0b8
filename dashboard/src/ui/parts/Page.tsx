import { type ReactNode, use, useEffect, useId } from 'react'
import { LiveContext } from '../data/live.ts'
import { ago, NO_VALUE } from '../format.ts'

interface Titled {
  title: string
  tools?: ReactNode
  children: ReactNode
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Symphony`
  }, [title])
}

export function Page({ title, about, tools, children }: Titled & { about?: ReactNode }): ReactNode {
  useTitle(title)
  return (
    <>
      <div className="heading">
        <div>
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        <div className="tools">{tools}</div>
      </div>
      {children}
    </>
  )
}

export function Panel({ title, tools, children }: Titled): ReactNode {
  const id = useId()
  return (
    <section className="panel" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <div className="tools">{tools}</div>
      </header>
      {children}
    </section>
  )
}

export function Failure({ error }: { error: string | undefined }): ReactNode {
  return error ? (
    <p className="failure" role="alert">
      {error}
    </p>
  ) : null
}

/** Counts from the catalog's clock, since the browser's may be wrong. A time of 0 means never. */
export function Ago({ at }: { at: number }): ReactNode {
  const now = use(LiveContext).pulse?.at ?? Date.now()
  if (at === 0) return NO_VALUE
  const date = new Date(at)
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {ago(now - at)}
    </time>
  )
}
