// What a copy that was set aside has and the room lacks: whole shapes, and whole blocks of text. Others may have
// deleted some of it on purpose, so the user chooses what to put back.
import * as Y from 'yjs'

export interface Missing {
  shapes: Array<[id: string, shape: Y.Map<unknown>]>
  blocks: Y.XmlElement[]
}

/** The words of a block, with a line for each paragraph in it. */
export function wordsOf(node: unknown): string {
  if (node instanceof Y.XmlText)
    return node
      .toDelta()
      .map(({ insert }: { insert: unknown }) => insert)
      .join('')
  if (!(node instanceof Y.XmlFragment)) return ''
  return node
    .toArray()
    .map(wordsOf)
    .join(node.firstChild instanceof Y.XmlElement ? '\n' : '')
}

export function missingFrom(room: Y.Doc, copy: Y.Doc): Missing {
  const present = new Set(room.getXmlFragment('text').toArray().map(wordsOf)).add('')
  return {
    shapes: [...copy.getMap('shapes')].flatMap(([id, shape]): Missing['shapes'] =>
      shape instanceof Y.Map && !room.getMap('shapes').has(id) ? [[id, shape]] : [],
    ),
    blocks: copy
      .getXmlFragment('text')
      .toArray()
      .filter((block): block is Y.XmlElement => block instanceof Y.XmlElement && !present.has(wordsOf(block))),
  }
}

/** Adds it to the room, with the text at the end. It changes nothing that is there. */
export function putBack(room: Y.Doc, { shapes, blocks }: Missing): void {
  room.transact(() => {
    for (const [id, shape] of shapes) if (!room.getMap('shapes').has(id)) room.getMap('shapes').set(id, shape.clone())
    room.getXmlFragment('text').push(blocks.map((block) => block.clone()))
  })
}
