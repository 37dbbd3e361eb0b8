import assert from 'node:assert/strict'
import { protectUndo } from '@symphony/client/tiptap'
import { joinBackward, lift, setBlockType, splitBlock, toggleMark, wrapIn } from '@tiptap/pm/commands'
import { liftListItem, sinkListItem, splitListItem, wrapInList } from '@tiptap/pm/schema-list'
import { EditorState } from '@tiptap/pm/state'
import * as prng from 'lib0/prng'
import { describe, expect, test } from 'vitest'
import { type HeadlessEditor, schema, twoEditors } from './headless-editor.ts'

const { blockquote, bulletList, codeBlock, hardBreak, heading, horizontalRule, listItem, paragraph } = schema.nodes
const bold = toggleMark(schema.marks.bold)
const enter = (state, dispatch) => splitListItem(listItem)(state, dispatch) || splitBlock(state, dispatch)
const insert = (type) => (state, dispatch) => dispatch(state.tr.replaceSelectionWith(type.create(), false))
const toHeading = (level) => setBlockType(heading, { level })

const BLOCKS = [
  ['heading', toHeading(2), 'heading(%)'],
  ['code block', setBlockType(codeBlock), 'codeBlock(%)'],
  ['quote', wrapIn(blockquote), 'blockquote(paragraph(%))'],
  ['list', wrapInList(bulletList), 'bulletList(listItem(paragraph(%)))'],
]

describe.each(BLOCKS)('a %s', (_, make, shape) => {
  const holding = (words) => shape.replace('%', `"${words}"`)

  test("that A started keeps B's words and its attributes, through undo and redo", () => {
    const { a, b, sync } = twoEditors()
    a.run(make).type('one two')
    sync()
    const { attrs } = a.state.doc.firstChild
    b.after('one').type('BBB')
    sync()
    a.undoAll()
    expect(sync()).toBe(holding('BBB'))
    expect(b.state.doc.firstChild.attrs).toEqual(attrs)
    a.redoAll()
    expect(sync()).toBe(holding('oneBBB two'))
  })

  test('that was the first edit is undone to one empty line, and redone', () => {
    const { a, sync } = twoEditors()
    a.run(make).type('one').undoAll()
    expect(sync()).toBe('paragraph')
    a.redoAll()
    expect(sync()).toBe(holding('one'))
  })

  test("that A made of B's line stays as it is once B has typed on", () => {
    const { a, b, sync } = twoEditors()
    b.type('Plan')
    sync()
    a.after('Plan').run(make)
    sync()
    b.after('Plan').type(' for May')
    sync()
    a.undoAll()
    expect(sync()).toBe(holding('Plan for May'))
    a.redoAll()
    expect(sync()).toBe(holding('Plan for May'))
  })

  test("that A made of B's line is undone while nobody has touched it, and not redone after that", () => {
    const { a, b, sync } = twoEditors()
    b.type('Plan')
    sync()
    a.after('Plan').run(make).undo()
    expect(sync()).toBe('paragraph("Plan")')
    b.after('Plan').type('s')
    sync()
    a.redo()
    expect(sync()).toBe('paragraph("Plans")')
  })

  test("that A makes and undoes does not turn B's words into A's", () => {
    const { a, b, sync } = twoEditors()
    a.type('milk')
    sync()
    b.after('milk').type(' eggs')
    sync()
    a.after('eggs').run(make).undoAll()
    expect(sync()).toBe('paragraph(" eggs")')
  })
})

test("A's list keeps B's items, and the paragraph that an item needs above B's nested list", () => {
  const { a, b, sync } = twoEditors()
  a.run(wrapInList(bulletList)).type('milk')
  sync()
  b.after('milk').run(enter).type('eggs').run(enter).type('tea')
  sync()
  a.undoAll()
  expect(sync()).toBe('bulletList(listItem(paragraph("eggs")), listItem(paragraph("tea")))')

  a.after('tea').run(enter).type('jam')
  sync()
  b.after('jam').run(enter).run(sinkListItem(listItem)).type('plum')
  sync()
  a.undoAll()
  expect(sync()).toContain('listItem(paragraph, bulletList(listItem(paragraph("plum"))))')
})

test.each([
  ['second', 'world', 'paragraph("Hello") heading("world")'],
  ['first', 'Hello', 'heading("Hello") paragraph("world")'],
])("A splits B's line and B makes the %s half a heading: undo neither doubles nor loses it", (_, half, result) => {
  const { a, b, sync } = twoEditors()
  b.type('Helloworld')
  sync()
  a.after('Hello').run(enter)
  sync()
  b.after(half).run(toHeading(1))
  sync()
  a.undo()
  expect(sync()).toBe(result)
})

test('marks: undo takes back a mark, and leaves the mark on what B typed inside marked words', () => {
  const { a, b, sync } = twoEditors()
  b.type('one two')
  sync()
  a.on('one').run(bold)
  sync()
  b.after('o').type('B')
  sync()
  a.undo()
  expect(sync()).toBe('paragraph("oBne two")')

  a.after('two').run(bold).type('xy')
  sync()
  b.after('x').type('B')
  sync()
  a.undo()
  expect(sync()).toBe('paragraph("oBne two", bold("B"))')
})

test('a level goes back only while it is the one that the step set', () => {
  const { a, b, sync } = twoEditors()
  b.run(toHeading(1)).type('Plan')
  sync()
  a.after('Plan').run(toHeading(2)).undo()
  sync()
  expect(b.state.doc.firstChild.attrs.level).toBe(1)
  a.redo()
  sync()
  b.run(toHeading(3))
  sync()
  a.undo()
  sync()
  expect(b.state.doc.firstChild.attrs.level).toBe(3)
})

test('what A typed over comes back, though B has typed on', () => {
  const { a, b, sync } = twoEditors()
  b.type('first').run(enter).type('second')
  sync()
  a.select(1, a.state.doc.content.size - 1).type('e')
  sync()
  b.after('e').type('B')
  sync()
  a.undo()
  expect(sync().replace('B', '')).toBe('paragraph("first") paragraph("second")')
  expect(sync()).toContain('B')
})

test('a redone deletion leaves what B has written in the node since', () => {
  const { a, b, sync } = twoEditors()
  a.type('top').run(enter).run(wrapIn(blockquote)).type('quote')
  a.run(({ tr, doc }, dispatch) => dispatch(tr.delete(doc.firstChild.nodeSize, doc.content.size))).undo()
  sync()
  b.after('quote').type('B')
  sync()
  a.redo()
  expect(sync()).toBe('paragraph("top") blockquote(paragraph("B"))')
})

test('a line that was edited, undone and brought back is the same for all', () => {
  const { a, sync } = twoEditors()
  a.type('abc').on('b').type('').on('c').type('').undo()
  a.after('c').type('XY').run(toHeading(1)).undo()
  expect(sync()).toBe('paragraph("acXY")')
})

test('deleted words come back to their place in a line that has been copied twice since', () => {
  const { a, sync } = twoEditors()
  a.type('one two three').on('two ').type('')
  a.run(toHeading(1)).undo()
  a.after('o').run(enter).undo().undo()
  expect(sync()).toBe('paragraph("one two three")')
})

test('an editor with no Collaboration extension is named as the mistake', () => {
  expect(() => protectUndo({ state: EditorState.create({ schema }), view: null })).toThrow('Collaboration extension')
})

describe('random edits', () => {
  const SEEDS = 100 * Number(process.env.PROPERTY_SCALE ?? 1)
  const COMMANDS = [
    ...BLOCKS.map(([, make]) => make),
    toHeading(1),
    setBlockType(paragraph),
    enter,
    enter,
    lift,
    sinkListItem(listItem),
    liftListItem(listItem),
    insert(hardBreak),
    insert(horizontalRule),
  ]

  /** Makes one edit. Every character that is typed is a new one, so that it can be followed. */
  function edit(editor: HeadlessEditor, random: prng.PRNG, newCharacter: () => string) {
    const { size } = editor.state.doc.content
    const { $from } = editor.select(prng.int32(random, 0, size)).state.selection
    if (!$from.parent.isTextblock) return
    // Only text is selected, because the binding does not share a mark on a line break.
    const end = $from.pos + Math.min(2, $from.nodeAfter?.text?.length ?? 0)
    const choice = prng.int32(random, 0, 10)
    if (choice < 4) editor.type(newCharacter() + newCharacter())
    else if (choice < 8) editor.run(prng.oneOf(random, COMMANDS))
    else if (choice < 9) editor.select($from.start()).run(joinBackward)
    else if (choice < 10) editor.select($from.pos, end).run(bold)
    else editor.select($from.pos, end).type('')
  }

  test("undo and redo never remove B's characters, nor double any", () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const random = prng.create(seed)
      const { a, b, sync } = twoEditors()
      const authors = new Map<string, HeadlessEditor>()
      /** Redo may delete again what a user chose to delete. */
      const deletedByHand = new Set<string>()
      const characters = () => [...a.state.doc.textContent].filter((one) => authors.has(one))
      a.type('.')
      sync()
      for (let turn = 0; turn < 40; turn++) {
        const editor = prng.oneOf(random, [a, b])
        editor.isQuick = prng.bool(random)
        const before = characters()
        const shown = a.state.doc.toString()
        const action = prng.oneOf(random, ['edit', 'edit', 'edit', 'undo', 'undo', 'redo'])
        if (action === 'edit') {
          edit(editor, random, () => {
            const character = String.fromCharCode(0x4e00 + authors.size)
            authors.set(character, editor)
            return character
          })
        } else editor[action]()
        const context = `seed ${seed}, turn ${turn}: ${action} of ${shown} gave ${sync()}`
        const after = characters()
        const lost = before.filter((one) => !after.includes(one))
        if (action === 'edit') for (const one of lost) deletedByHand.add(one)
        const othersLost = lost.filter((one) => authors.get(one) !== editor && !deletedByHand.has(one))
        assert.deepEqual(othersLost, [], `${context}, and lost ${othersLost}`)
        assert.equal(new Set(after).size, after.length, `${context}, and doubled some`)
      }
    }
  }, 600_000)

  test('users who edit, undo and redo at the same time end up with one valid document', () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const random = prng.create(seed)
      const { a, b, sync } = twoEditors()
      a.type('start')
      sync()
      for (let turn = 0; turn < 40; turn++) {
        const editor = prng.oneOf(random, [a, b])
        const action = prng.oneOf(random, ['edit', 'edit', 'edit', 'undo', 'undo', 'redo'])
        if (action === 'edit') edit(editor, random, () => prng.letter(random))
        else editor[action]()
        if (turn % 4 === 3) expect(sync, `seed ${seed}, turn ${turn}`).not.toThrow()
      }
    }
  }, 600_000)

  test('alone, a user can undo to each earlier document, and redo to each later one', () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const random = prng.create(seed)
      const { a, b, sync } = twoEditors()
      b.type('start')
      const documents = [sync()]
      let typed = 0
      for (let turn = 0; turn < 40; turn++) {
        const action = prng.oneOf(random, ['edit', 'edit', 'edit', 'undo', 'undo', 'redo'])
        if (action === 'edit') edit(a, random, () => String.fromCharCode(0x4e00 + typed++))
        else a[action]()
        const depth = a.history.undoStack.length
        if (action === 'edit') documents[depth] = sync()
        else expect(sync(), `seed ${seed}, turn ${turn}: ${action}`).toBe(documents[depth])
      }
    }
  }, 600_000)
})
