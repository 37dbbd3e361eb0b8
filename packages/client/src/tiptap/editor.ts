// This entry's public types. If they shared a file with the main entry's, the build would split the declarations, which
// CommonJS could then not import.

export interface ContentMatch {
  readonly validEnd: boolean
  readonly defaultType: NodeType | null
  matchType(type: NodeType): ContentMatch | null
}

interface NodeType {
  readonly name: string
  readonly isLeaf: boolean
  readonly contentMatch: ContentMatch
}

/** The part of a ProseMirror schema that undo reads. */
export interface Schema {
  readonly nodes: Readonly<Record<string, NodeType>>
  readonly topNodeType: NodeType
}

/** The part of Tiptap's `Editor` that `protectUndo` uses. */
export interface TiptapEditor {
  readonly state: {
    readonly schema: Schema
    readonly plugins: readonly { getState(state: unknown): unknown }[]
    readonly tr: unknown
  }
  readonly view: { dispatch(transaction: unknown): void }
}
