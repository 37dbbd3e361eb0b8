import type { ReactElement } from 'react'
import { Canvas } from './Canvas.tsx'
import { Scene } from './Scene.tsx'
import { Toolbar } from './Toolbar.tsx'
import { useBoard } from './useBoard.ts'
import { useEditor } from './useEditor.ts'
import { useShortcuts } from './useShortcuts.ts'
import { Welcome } from './Welcome.tsx'

export function Whiteboard(): ReactElement {
  const board = useBoard()
  const editor = useEditor(board)
  useShortcuts(editor, board)

  const { shapes, peers } = board
  const { camera, selection, gesture } = editor
  const isBlank = shapes.length === 0 && gesture?.type !== 'draw' && !peers.some(({ draft }) => draft)

  return (
    <>
      <Canvas editor={editor} onPoint={(cursor) => board.updatePresence({ cursor })}>
        <Scene camera={camera} shapes={shapes} selection={selection} gesture={gesture} peers={peers} />
      </Canvas>
      {isBlank && <Welcome isAlone={peers.length === 0} />}
      <Toolbar editor={editor} board={board} />
    </>
  )
}
