import { Collaboration } from '@tiptap/extension-collaboration'
import { CollaborationCaret } from '@tiptap/extension-collaboration-caret'
import { Placeholder } from '@tiptap/extensions'
import { EditorContent, useEditor } from '@tiptap/react'
import { StarterKit } from '@tiptap/starter-kit'
import { type ReactElement, useEffect } from 'react'
import { type Profile, TINT_COLORS } from '../people/profile.ts'
import { hooks } from '../room.ts'
import { dropMalformedCarets } from './carets.ts'
import { Formatting } from './Formatting.tsx'
import './editor.css'

const caretOf = ({ name, tint }: Profile) => ({ name, color: TINT_COLORS[tint] })

export function TextEditor({ profile }: { profile: Profile }): ReactElement | null {
  const room = hooks.useRoom()
  useEffect(() => dropMalformedCarets(room.awareness), [room])

  const editor = useEditor({
    extensions: [
      // The collaboration extension brings an undo that leaves other people's words alone. A trailing paragraph would
      // be added once by each person who is here.
      StarterKit.configure({ undoRedo: false, trailingNode: false }),
      Collaboration.configure({ document: room.doc, field: 'text' }),
      // All that it asks of a provider is `awareness`.
      CollaborationCaret.configure({ provider: room, user: caretOf(profile) }),
      Placeholder.configure({ placeholder: 'Write something together…' }),
    ],
    editorProps: {
      attributes: { role: 'textbox', 'aria-label': 'Text', 'aria-multiline': 'true' },
      // Keeps the caret clear of the bars above and below.
      scrollThreshold: 96,
      scrollMargin: 96,
    },
    // An editor joins the room as it is made, which a render that React throws away must not do.
    immediatelyRender: false,
  })

  useEffect(() => {
    if (editor && !editor.isDestroyed) editor.commands.updateUser(caretOf(profile))
  }, [editor, profile])

  if (!editor) return null
  return (
    <>
      <EditorContent className="sheet" editor={editor} />
      <Formatting editor={editor} />
    </>
  )
}
