// Seeded edits of every kind that Yjs can make.
import * as Y from 'yjs'

const WORDS = ['a', 'word ', 'é', '日本', '😀', '\n', '__proto__', '\ufeff']

/** A random guid would cost more than all else that a small document does. */
export const newDoc = (options = {}) => new Y.Doc({ guid: 'test', ...options })

export function editor(random) {
  const below = (limit) => Math.floor(random() * limit)
  const pick = (items) => items[below(items.length)]

  const plain = (depth = 0) =>
    pick([
      () => below(2 ** 31) - 2 ** 30,
      () => random(),
      () => pick([0.5, Number.NaN, 2 ** 53, true, false, null]),
      () => pick(WORDS),
      () => Uint8Array.of(below(256), 0),
      () => (depth > 2 ? 1 : [plain(depth + 1), plain(depth + 1)]),
      () => (depth > 2 ? 1 : { [pick(['x', 'guid', 'é'])]: plain(depth + 1), big: 5n, none: undefined }),
    ])()

  const value = () =>
    pick([
      plain,
      plain,
      plain,
      () => new Y.Map(),
      () => new Y.Array(),
      () => new Y.Text('in'),
      () => new Y.Doc({ guid: 'sub' }),
    ])()

  /** Any place that is not inside a surrogate pair, which Yjs replicas split differently. */
  const placeIn = (text) => {
    const flat = text
      .toDelta()
      .map(({ insert }) => (typeof insert === 'string' ? insert : '?'))
      .join('')
    const at = below(flat.length + 1)
    return /[\udc00-\udfff]/.test(flat[at] ?? '') ? at - 1 : at
  }

  function editText(text) {
    const [from, to] = [placeIn(text), placeIn(text)].sort((a, b) => a - b)
    pick([
      () => text.insert(from, pick(WORDS)),
      () => text.insert(from, pick(WORDS), { bold: true }),
      () => text.insertEmbed(from, { image: pick(WORDS) }),
      () => text.format(from, to - from, { bold: pick([true, null]), link: { href: 'x' } }),
      () => text.delete(from, to - from),
    ])()
  }

  function editList(list, make) {
    const at = below(list.length + 1)
    if (at < list.length && random() < 0.3) list.delete(at, 1)
    else list.insert(at, [make(), make()])
  }

  function edit(type) {
    const children = type instanceof Y.Map ? [...type.values()] : type instanceof Y.Text ? [] : type.toArray()
    const nested = children.filter((child) => child instanceof Y.AbstractType)
    if (nested.length > 0 && random() < 0.5) return edit(pick(nested))
    if (type instanceof Y.Text) return editText(type)
    if (type instanceof Y.Array) return editList(type, value)
    if (type instanceof Y.Map) return random() < 0.25 ? type.delete(pick('abc')) : type.set(pick('abc'), value())
    if (type instanceof Y.XmlElement && random() < 0.3) return type.setAttribute(pick('ab'), pick(WORDS))
    return editList(type, () => (random() < 0.5 ? new Y.XmlElement('p') : new Y.XmlText('x')))
  }

  return {
    below,
    pick,
    shuffled: (items) =>
      items
        .map((item) => [random(), item])
        .sort((a, b) => a[0] - b[0])
        .map(([, item]) => item),
    /** One transaction of a few edits. */
    change(doc) {
      doc.transact(() => {
        for (let left = 1 + below(3); left > 0; left--) edit(pick(roots(doc)))
      }, 'local')
    },
  }
}

export const roots = (doc) => [doc.getText('text'), doc.getMap('map'), doc.getArray('list'), doc.getXmlFragment('xml')]

/** A document's content, comparable with `toEqual`. */
export function contentOf(doc) {
  const show = (value) => {
    if (value instanceof Y.Doc) return { subdocument: value.guid }
    if (value instanceof Y.Text) return value.toDelta()
    if (value instanceof Y.Map) return Object.fromEntries([...value].map(([key, child]) => [key, show(child)]))
    if (value instanceof Y.XmlElement) return [value.getAttributes(), value.toArray().map(show)]
    return value instanceof Y.AbstractType ? value.toArray().map(show) : value
  }
  return roots(doc).map(show)
}

/** A plain Yjs document of these updates, applied so that Yjs makes no tidying edits of its own. */
export function docOf(updates) {
  const doc = newDoc()
  doc.transact((transaction) => {
    for (const update of updates) Y.applyUpdate(doc, update)
    transaction.changed.clear()
  })
  return doc
}

/** The updates of a few users who edit, undo and sync at random, with and without garbage collection. */
export function randomHistory(random, steps = 30) {
  const { change, pick } = editor(random)
  const updates = []
  const users = [1, 2, 3].map((id) => {
    const doc = newDoc({ gc: id !== 3 })
    doc.clientID = id
    doc.on('update', (update, origin) => origin !== 'sync' && updates.push(update))
    return {
      doc,
      history:
        id === 2 ? new Y.UndoManager(roots(doc), { trackedOrigins: new Set(['local']), captureTimeout: 0 }) : null,
    }
  })
  for (let step = 0; step < steps; step++) {
    const { doc, history } = pick(users)
    const roll = random()
    if (roll < 0.25) Y.applyUpdate(doc, Y.encodeStateAsUpdate(pick(users).doc, Y.encodeStateVector(doc)), 'sync')
    else if (roll < 0.4 && history) pick([() => history.undo(), () => history.redo()])()
    else change(doc)
  }
  return { updates, docs: users.map((user) => user.doc) }
}
