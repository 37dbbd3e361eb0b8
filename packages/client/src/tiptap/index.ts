export { protectUndo, type TiptapEditor } from './protect-undo.ts'
