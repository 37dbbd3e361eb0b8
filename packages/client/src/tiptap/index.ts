export type { TiptapEditor } from './editor.ts'
export { protectUndo } from './protect-undo.ts'
