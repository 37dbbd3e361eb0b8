import * as Y from 'yjs'

/** Warns, once for a document, when code that brought its own Yjs works on it. The two do not know each other's types. */
export function warnOfSecondYjs(doc: Y.Doc): void {
  const check = (transaction: Y.Transaction) => {
    if (transaction instanceof Y.Transaction) return
    doc.off('beforeTransaction', check)
    console.warn('[symphony] Two copies of Yjs use this room, which corrupts it. Keep one: see "npm ls yjs".')
  }
  doc.on('beforeTransaction', check)
}
