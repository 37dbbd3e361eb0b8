import type { SymphonyClient } from '@symphony/client'
import { lazy, type ReactElement, Suspense } from 'react'
import { Whiteboard } from './board/Whiteboard.tsx'
import { People } from './people/People.tsx'
import { useProfile } from './people/useProfile.ts'
import { hooks } from './room.ts'
import { RoomStatus } from './ui/RoomStatus.tsx'
import { type View, Views } from './ui/Views.tsx'

// Tiptap is as large as all the rest, and the whiteboard should not wait for it.
const TextEditor = lazy(async () => ({ default: (await import('./editor/TextEditor.tsx')).TextEditor }))

export function App({ client, id, view }: { client: SymphonyClient; id: string; view: View }): ReactElement {
  return (
    <hooks.RoomProvider client={client} id={id}>
      <Page view={view} />
    </hooks.RoomProvider>
  )
}

function Page({ view }: { view: View }): ReactElement {
  const [profile, rename] = useProfile()
  // The header is there from the start, to say why a room does not load.
  const isLoaded = hooks.useIsLoaded()

  return (
    <main>
      <Suspense>{isLoaded && (view === 'text' ? <TextEditor profile={profile} /> : <Whiteboard />)}</Suspense>
      <header className="top">
        <RoomStatus />
        <Views current={view} />
        <People self={profile} onRename={rename} />
      </header>
    </main>
  )
}
