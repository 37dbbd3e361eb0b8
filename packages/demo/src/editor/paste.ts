import { Extension } from '@tiptap/core'
import type { Slice } from '@tiptap/pm/model'
import { Plugin } from '@tiptap/pm/state'

type Options = {
  /** Gets true when an image or a file is pasted or dropped, and false at the next keystroke. */
  onFileLeftOut(isLeftOut: boolean): void
}

const BLOCKS = 'p, div, h1, h2, h3, h4, h5, h6, ul, ol, li, blockquote, pre'

/** Deals with what the schema has no node for: a table becomes a line for each row, and an image is reported. */
export const Paste: Extension<Options> = Extension.create<Options>({
  name: 'pasteAsText',

  addProseMirrorPlugins() {
    const { onFileLeftOut } = this.options

    /** Gives whether there is nothing to insert. A spreadsheet adds a picture of its cells, which is no loss. */
    function report(data: DataTransfer | null, slice: Slice): boolean {
      const isOnlyFiles = slice.size === 0 && Boolean(data?.files.length)
      const hasMedia = parse(data?.getData('text/html') ?? '').content.querySelector('img, video, audio') !== null
      onFileLeftOut(isOnlyFiles || hasMedia)
      return slice.size === 0 && (isOnlyFiles || hasMedia)
    }

    return [
      new Plugin({
        props: {
          transformPastedHTML: tablesToLines,
          handlePaste: (_view, event, slice) => report(event.clipboardData, slice),
          handleDrop: (_view, event, slice) => report(event.dataTransfer, slice),
          handleDOMEvents: { beforeinput: () => onFileLeftOut(false) },
        },
      }),
    ]
  },
})

/** What is in a template neither loads nor runs, and may be rows with no table around them. */
function parse(html: string): HTMLTemplateElement {
  const template = document.createElement('template')
  template.innerHTML = html
  return template
}

function tablesToLines(html: string): string {
  const template = parse(html)
  const { content } = template
  if (!content.querySelector('td, th')) return html
  const element = (name: string, children: (Node | string)[]) => {
    const made = content.ownerDocument.createElement(name)
    made.append(...children)
    return made
  }
  const lineOf = (cells: Element[]) => {
    // A lone cell is most often a page's layout, so its paragraphs stay.
    if (cells.length === 1) return element('div', [...(cells[0] as Element).childNodes])
    for (const cell of cells) {
      for (const block of cell.querySelectorAll(BLOCKS)) block.replaceWith(' ', ...block.childNodes, ' ')
    }
    return element(
      'p',
      cells.flatMap((cell, index) => [index > 0 ? ' | ' : '', ...cell.childNodes]),
    )
  }

  // Backwards, so that a table inside a cell is done before that cell.
  for (const part of [...content.querySelectorAll('table, caption, thead, tbody, tfoot, tr')].reverse()) {
    part.replaceWith(part.matches('tr') ? lineOf([...part.children]) : element('div', [...part.childNodes]))
  }
  const looseCells = [...content.querySelectorAll('td, th')]
  if (looseCells.length > 0) content.replaceChildren(lineOf(looseCells))
  return template.innerHTML
}
