import * as Y from 'yjs'
import { deleteItem, itemOf, keysOf, parentOf, type YType } from '../shared/yjs-internals.ts'
import { type EditKind, writingIn } from './edit-kind.ts'
import type { Schema } from './editor.ts'
import { childrenOf, type IdSet, isFormat, latestCopies, restore, structsIn, typeOf } from './items.ts'
import { allows, emptyLine } from './schema.ts'

export interface Step {
  readonly insertions: IdSet
  readonly deletions: IdSet
}

/**
 * Takes back one step of undo or redo, inside a transaction. It brings back what the step deleted, and removes what the
 * step inserted, except for the nodes that hold anything else and the nodes that the schema needs beside those.
 */
export class StepReversal {
  readonly #transaction: Y.Transaction
  readonly #schema: Schema
  readonly #step: Step
  /** What is left of the step's insertions. */
  #own = new Set<Y.Item>()
  /** The copies that were brought back, by their originals. */
  readonly #restored = new Map<Y.Item, Y.Item>()

  constructor(transaction: Y.Transaction, schema: Schema, step: Step) {
    this.#transaction = transaction
    this.#schema = schema
    this.#step = step
  }

  /** Gives whether the document changed. A step is left as it is if taking it back would lose or double any writing. */
  run(kind: EditKind): boolean {
    const isWhole = this.#findOwn()
    if (kind === 'move' && this.#isWrittenIn()) return false
    // What is missing may live on as another's copy. And a mark that has lost one of its two markers would run on.
    if (!isWhole && kind !== 'plain' && kind !== 'replace') return false

    const isAllBack = this.#restoreDeleted()
    // Placing the copies may have split some of these items.
    this.#findOwn()
    const removals = isAllBack || kind === 'plain' ? this.#planRemovals() : undefined
    if (!removals) {
      for (const [original, copy] of this.#restored) {
        original.redone = null
        deleteItem(this.#transaction, copy)
      }
      return false
    }
    for (const item of removals) deleteItem(this.#transaction, item)
    return removals.length > 0 || this.#restored.size > 0
  }

  /** Finds what is left of the step's insertions, and gives whether that is all of them, attributes aside. */
  #findOwn(): boolean {
    const structs = latestCopies(this.#transaction, this.#step.insertions)
    this.#own = new Set(structs.filter((struct): struct is Y.Item => struct instanceof Y.Item && !struct.deleted))
    return structs.every(
      (struct) =>
        !struct.deleted ||
        Y.isDeleted(this.#step.deletions, struct.id) ||
        (struct instanceof Y.Item && struct.parentSub !== null),
    )
  }

  /** Whether anyone has written in the step's nodes, or straight after its words. */
  #isWrittenIn(): boolean {
    return [...this.#own].some((item) => {
      const type = typeOf(item)
      if (type) return childrenOf(type).some((child) => this.#stays(child))
      const { right } = item
      const isOthers = right && !right.deleted && !isFormat(right) && right.id.client !== item.id.client
      return isOthers && Y.compareIDs(right.origin, item.lastId)
    })
  }

  /** Whether an item is not the step's, or holds something that is not. An empty text and a marker are nothing. */
  #stays(item: Y.Item): boolean {
    const type = typeOf(item)
    if (!this.#own.has(item) && !(type instanceof Y.XmlText)) return !isFormat(item)
    return type !== undefined && childrenOf(type).some((child) => this.#stays(child))
  }

  /** Brings back what the step deleted, and gives whether all the writing in it found a place. */
  #restoreDeleted(): boolean {
    const { insertions, deletions } = this.#step
    const structs = structsIn(this.#transaction, deletions)
    const deleted = new Set(
      structs.filter((struct): struct is Y.Item => struct instanceof Y.Item && !Y.isDeleted(insertions, struct.id)),
    )
    // An empty line that became a node which stays must not come back beside that node.
    const staying = [...this.#own].filter((item) => typeOf(item) instanceof Y.XmlElement && this.#stays(item))
    const hasWriting = [...deleted].some((item) => writingIn(item, this.#schema).length > 0)
    if (staying.length > 0 && !hasWriting) return true

    let isAllBack = true
    const bringBack = (item: Y.Item): void => {
      if (!deleted.delete(item) || item.redone) return
      const parent = itemOf(parentOf(item))
      if (parent) bringBack(parent)
      const copy = restore(this.#transaction, item, (attribute) => this.#own.has(attribute))
      if (copy) this.#restored.set(item, copy)
      else if (writingIn(item, this.#schema).length > 0) isAllBack = false
    }
    for (const item of deleted) bringBack(item)
    return isAllBack
  }

  /** Gives the items to delete, or nothing if the schema would refuse what was brought back. */
  #planRemovals(): Y.Item[] | undefined {
    const removals: Y.Item[] = []
    const visited = new Set<YType>()
    const visit = (parent: YType): boolean => {
      if (visited.has(parent)) return true
      visited.add(parent)
      const children = childrenOf(parent)
      const leaving = parent instanceof Y.XmlText ? this.#leavingText(children) : this.#leavingNodes(parent, children)
      if (!leaving) return false
      for (const item of leaving) removals.push(item)
      // A node of the step's that stays keeps its attributes, such as a heading's level.
      if (!this.#isOwnNode(parent))
        removals.push(...[...keysOf(parent).values()].filter((attribute) => this.#own.has(attribute)))
      return children.every((child) => leaving.has(child) || !this.#own.has(child) || visitInside(child))
    }
    const visitInside = (item: Y.Item): boolean => {
      const type = typeOf(item)
      return !type || visit(type)
    }
    // The step's own nodes are reached from their parents, once it is known that they stay.
    const parents = [...this.#own, ...this.#restored.values()].filter((item) => !item.deleted).map(parentOf)
    return parents.every((parent) => this.#isOwnNode(parent) || visit(parent)) ? removals : undefined
  }

  #isOwnNode(type: YType): boolean {
    const item = itemOf(type)
    return item !== null && this.#own.has(item)
  }

  /** The characters and markers that leave a text. */
  #leavingText(children: Y.Item[]): Set<Y.Item> {
    const own = children.filter((item) => this.#own.has(item))
    const formats = own.filter(isFormat)
    const [first] = formats
    if (!first) return new Set(own)
    // What another user typed inside the step's bold words stays bold.
    const marked = children.slice(children.indexOf(first), children.indexOf(formats.at(-1) ?? first))
    const writing = marked.filter((item) => !isFormat(item))
    const keepsMarks =
      writing.some((item) => this.#own.has(item)) && writing.some((item) => item.id.client !== first.id.client)
    return new Set(keepsMarks ? own.filter((item) => !isFormat(item)) : own)
  }

  /** The nodes that leave an element: as many as its schema lets go. */
  #leavingNodes(parent: YType, children: Y.Item[]): Set<Y.Item> | undefined {
    // An emptied line keeps its text, so that a redo and another's typing go into the same one.
    if (children.length === 1 && typeOf(children[0] as Y.Item) instanceof Y.XmlText) return new Set()
    const isAllowedWithout = (items: Set<Y.Item>): boolean => {
      const rest = children.filter((item) => !items.has(item))
      return allows(
        this.#schema,
        parent,
        rest.flatMap((item) => typeOf(item) ?? []),
      )
    }
    const candidates = new Set(children.filter((item) => this.#own.has(item) && !this.#stays(item)))
    if (isAllowedWithout(candidates)) return candidates

    // Left with no node, each editor would add a paragraph of its own.
    const line =
      candidates.size === children.length && !(parent instanceof Y.XmlElement) && emptyLine(this.#schema, parent)
    if (line) {
      const kept = children.find((item) => (typeOf(item) as Y.XmlElement).nodeName === line.nodeName)
      if (kept) candidates.delete(kept)
      else (parent as Y.XmlFragment).push([line])
      return candidates
    }

    // Most often one is needed, such as the paragraph that a list item starts with.
    for (const needed of candidates) {
      const others = new Set(candidates)
      others.delete(needed)
      if (isAllowedWithout(others)) return others
    }
    return isAllowedWithout(new Set()) ? new Set() : undefined
  }
}
