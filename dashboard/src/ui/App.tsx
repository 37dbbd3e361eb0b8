import { type ReactNode, useEffect, useState } from 'react'
import type { SessionInfo } from '../shared/api.ts'
import { login } from './data/api.ts'
import { usePoll } from './data/usePoll.ts'
import { Login } from './Login.tsx'
import { Pending } from './parts/Notice.tsx'
import { Shell } from './Shell.tsx'

type Access = { state: 'unknown' } | { state: 'out'; ended: boolean } | { state: 'in'; session: SessionInfo }

export function App(): ReactNode {
  const [access, setAccess] = useState<Access>({ state: 'unknown' })
  const { data: session, error } = usePoll<SessionInfo>(access.state === 'unknown' ? 'session' : null, 60_000)

  useEffect(() => {
    if (session) setAccess({ state: 'in', session })
  }, [session])
  useEffect(() => {
    const end = (): void =>
      setAccess((was) => (was.state === 'out' ? was : { state: 'out', ended: was.state === 'in' }))
    login.addEventListener('ended', end)
    return () => login.removeEventListener('ended', end)
  }, [])

  if (access.state === 'out') return <Login ended={access.ended} onDone={() => setAccess({ state: 'unknown' })} />
  if (access.state === 'in') {
    return <Shell session={access.session} onLogout={() => setAccess({ state: 'out', ended: false })} />
  }
  return (
    <main className="alone">
      <Pending error={error} />
    </main>
  )
}
