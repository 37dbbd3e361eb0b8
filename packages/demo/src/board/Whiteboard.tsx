import type { ReactElement } from 'react'
import { People } from '../people/People.tsx'
import { useProfile } from '../people/useProfile.ts'
import { type DemoRoom, useLink } from '../room.ts'
import { RoomStatus } from '../ui/RoomStatus.tsx'
import { Canvas } from './Canvas.tsx'
import { Scene } from './Scene.tsx'
import { Toolbar } from './Toolbar.tsx'
import { useBoard } from './useBoard.ts'
import { useEditor } from './useEditor.ts'
import { useShortcuts } from './useShortcuts.ts'
import { Welcome } from './Welcome.tsx'

export function Whiteboard({ room }: { room: DemoRoom }): ReactElement {
  const link = useLink(room)
  const board = useBoard(room)
  const editor = useEditor(board)
  const [profile, rename] = useProfile(room)
  useShortcuts(editor, board)

  const { shapes, peers } = board
  const { camera, selection, gesture } = editor
  const isBlank = shapes.length === 0 && gesture?.type !== 'draw' && !peers.some(({ draft }) => draft)

  return (
    <main>
      <Canvas editor={editor} onPoint={(cursor) => board.updatePresence({ cursor })}>
        <Scene camera={camera} shapes={shapes} selection={selection} gesture={gesture} peers={peers} />
      </Canvas>
      {link.isLoaded && isBlank && <Welcome isAlone={peers.length === 0} />}
      <Toolbar editor={editor} board={board} />
      <header className="top">
        <RoomStatus name={room.getRoomId()} link={link} />
        <People self={profile} others={peers} onRename={rename} />
      </header>
    </main>
  )
}
