import { readFileSync } from 'node:fs'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { gunzipSync } from 'node:zlib'
import type * as Y from 'yjs'

/** An editing history in the format of https://github.com/josephg/editing-traces. */
export interface History {
  endContent: string
  txns: { patches: [position: number, deleted: number, inserted: string][] }[]
}

const KEYSTROKES_PER_TURN = 100

export function readHistory(file: string): History {
  const history = JSON.parse(gunzipSync(readFileSync(file)).toString())
  if (typeof history?.endContent !== 'string' || !Array.isArray(history.txns)) {
    throw new Error('not an editing history: it needs "endContent" and "txns"')
  }
  return history
}

/** Types the history into `doc`, one update for each keystroke, as fast as sockets let it. */
export async function type(history: History, doc: Y.Doc): Promise<void> {
  const text = doc.getText('text')
  for (const [index, { patches }] of history.txns.entries()) {
    doc.transact(() => {
      for (const [position, deleted, inserted] of patches) {
        text.delete(position, deleted)
        text.insert(position, inserted)
      }
    })
    if (index % KEYSTROKES_PER_TURN === 0) await nextTurn()
  }
}
