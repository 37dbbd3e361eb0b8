import * as Y from 'yjs'

/** The updates that one author makes by typing these pieces in turn. Each needs the one before it. */
export function typed(...pieces: string[]) {
  const doc = new Y.Doc()
  const text = doc.getText('text')
  const updates: Uint8Array[] = []
  doc.on('update', (update) => updates.push(update))
  for (const piece of pieces) text.insert(text.length, piece)
  return updates
}

export function updateWith(text: string, root = 'text') {
  const doc = new Y.Doc()
  doc.getText(root).insert(0, text)
  return Y.encodeStateAsUpdate(doc)
}
