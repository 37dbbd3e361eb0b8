import { type ReactNode, useEffect, useId } from 'react'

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
