// Tiptap's and CodeMirror's own bindings, each in two subdocuments of one room.
import { Symphony } from '@symphony/node'
import { type Served, serve } from '@symphony/testkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import * as Y from 'yjs'
import { withReusedPages } from './browser.ts'
import { serveScript } from './script-page.ts'

const APP = `
  import { EditorView } from '@codemirror/view'
  import { SymphonyClient } from '@symphony/client'
  import { subdocAwareness } from '@symphony/client/subdocs'
  import { Editor } from '@tiptap/core'
  import { Collaboration } from '@tiptap/extension-collaboration'
  import { CollaborationCaret } from '@tiptap/extension-collaboration-caret'
  import { StarterKit } from '@tiptap/starter-kit'
  import { yCollab } from 'y-codemirror.next'

  const editors = {
    tiptap(element, document, awareness, user) {
      const carets = CollaborationCaret.configure({ provider: { awareness }, user })
      const kit = StarterKit.configure({ undoRedo: false, trailingNode: false })
      new Editor({ element, extensions: [kit, Collaboration.configure({ document }), carets] })
    },
    codeMirror(parent, page, awareness, user) {
      const text = page.getText('code')
      awareness.setLocalStateField('user', user)
      new EditorView({ parent, doc: text.toString(), extensions: [yCollab(text, awareness)] })
    },
  }

  window.start = async ({ url, editor, name }) => {
    window.room = new SymphonyClient(url, { transport: 'websocket' }).enter(editor)
    await room.loaded()
    for (const [id, page] of room.doc.getMap('pages')) {
      page.load()
      await page.whenLoaded
      const element = document.body.appendChild(Object.assign(document.createElement('div'), { id }))
      editors[editor](element, page, subdocAwareness(room, page), { name, color: '#1c6be0' })
    }
  }
`

const openPage = withReusedPages()
let server: Served
let site: Awaited<ReturnType<typeof serveScript>>

beforeAll(async () => {
  ;[server, site] = await Promise.all([serve(), serveScript(APP)])
})
afterAll(() => Promise.all([server?.kill(), site?.close()]))

test.each([
  ['tiptap', '.collaboration-carets__label'],
  ['codeMirror', '.cm-ySelectionInfo'],
])('%s shows a caret only to others, only in its subdocument, and until that is destroyed', async (editor, label) => {
  const { url } = server
  await new Symphony({ url }).edit(editor, (doc) => {
    for (const guid of ['one', 'two']) doc.getMap('pages').set(guid, new Y.Doc({ guid }))
  })
  async function join(name: string, id: string) {
    const page = await openPage(site.url)
    await page.evaluate((options) => start(options), { url, editor, name })
    await page.click(`#${id} [contenteditable=true]`)
    await page.keyboard.type('words')
    const carets = () => Promise.all(['one', 'two'].map((each) => page.locator(`#${each} ${label}`).allTextContents()))
    return { page, carets }
  }
  const ada = await join('Ada', 'one')
  const bob = await join('Bob', 'two')
  await expect.poll(ada.carets).toEqual([[], ['Bob']])
  await expect.poll(bob.carets).toEqual([['Ada'], []])

  await ada.page.evaluate(() => room.doc.getMap('pages').get('one').destroy())
  await expect.poll(bob.carets).toEqual([[], []])
  await bob.page.evaluate(() => room.disconnect())
  await expect.poll(ada.carets).toEqual([[], []])
})
