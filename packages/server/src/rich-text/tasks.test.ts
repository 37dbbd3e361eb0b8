import { textIn } from '@symphony/rich-text'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import * as Y from 'yjs'
import { parseMarkdown } from './markdown/parse.ts'
import { schema } from './schema.ts'
import { TASKS } from './tasks.ts'

const RUNS = { numRuns: 200 * Number(process.env.PROPERTY_SCALE ?? 1), seed: 18 }
const root = 'default'

const text = (text, ...marks) => ({
  type: 'text',
  text,
  ...(marks.length > 0 && { marks: marks.map((mark) => (mark.type ? mark : { type: mark })) }),
})
const node = (type, attrs, ...content) => ({
  type,
  ...(attrs && { attrs }),
  ...(content.length > 0 && { content: content.map((child) => (child.type ? child : text(child))) }),
})
const p = (...content) => node('paragraph', null, ...content)
const link = (href) => ({ type: 'link', attrs: { href } })
const cell = (content, attrs) => node('tableCell', attrs, p(...(content ? [content] : [])))
const row = (...cells) => node('tableRow', null, ...cells)
const IMAGE = node('image', { src: 'sun.png' })
const RED = { type: 'textStyle', attrs: { color: 'red' } }
const ADA = node('mention', { id: 'u1', label: 'Ada' })

/** A document, with the tasks as its only writer. */
function pageOf(...given) {
  const doc = new Y.Doc({ guid: 'page' })
  const read = (format = 'markdown') => {
    const answer = TASKS.readRichText({ state: Y.encodeStateAsUpdate(doc), root, format })
    return Buffer.from(answer.body).toString()
  }
  /** Gives the update, which is not applied yet. */
  const prepare = (content, isAppend = false) => {
    const isMarkdown = typeof content === 'string'
    const body = Buffer.from(isMarkdown ? content : JSON.stringify({ type: 'doc', content }))
    const format = isMarkdown ? 'markdown' : 'tiptap'
    const answer = TASKS.writeRichText({
      state: Y.encodeStateAsUpdate(doc),
      root,
      format,
      body,
      isAppend,
      ifMatch: '*',
    })
    if (answer.declined) throw new Error(answer.message)
    return answer.update
  }
  const page = { doc, read, prepare, blocks: () => JSON.parse(read('tiptap')).content }
  page.put = (content) => Y.applyUpdate(doc, prepare(content)) ?? page
  page.append = (content) => Y.applyUpdate(doc, prepare(content, true)) ?? page
  page.replace = (from, to) => page.put(read().replace(from, to))
  page.textAt = (at) => doc.getXmlFragment(root).get(at).get(0)
  return page.put(typeof given[0] === 'string' ? given[0] : given)
}

const isEmptyUpdate = (update) => update.length === 2
const insertedBy = (update) => Y.decodeUpdate(update).structs.map(({ content }) => content?.str ?? '')

const MARKDOWN = `# Plan

Some **bold**, *italic*, ~~struck~~ and <u>underlined</u> words, \`code\` and [a link](https://example.com/ä "Title").\\
A second line.

> Quoted

- one
  - nested
- two

3. three
4. four

\`\`\`js
a < b
\`\`\`

---

| Name | Sum |
| --- | --: |
| a \\| b | 1<br>2 |
`

describe('formats', () => {
  test('Markdown comes back as it went in, and makes a page that fits the schema', () => {
    const page = pageOf(MARKDOWN)
    expect(page.read()).toBe(MARKDOWN)
    schema.nodeFromJSON({ type: 'doc', content: page.blocks() }).check()
  })

  test.each([
    ['CRLF', MARKDOWN.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\uFEFF${MARKDOWN}`],
    ['no last line break', MARKDOWN.trimEnd()],
  ])('Markdown with %s is the same page', (_how, saved) => {
    expect(pageOf(saved).blocks()).toEqual(pageOf(MARKDOWN).blocks())
    expect(isEmptyUpdate(pageOf(MARKDOWN).prepare(saved))).toBe(true)
  })

  test('as HTML and as plain text', () => {
    const page = pageOf('## A *b*\n\n1. [c](/c)\\\nd\n\n---\n\n| e |\n|---|\n')
    expect(page.read('html').replace(/<table.*<\/colgroup>/, '<table>')).toBe(
      '<h2>A <em>b</em></h2><ol><li><p><a target="_blank" rel="noopener noreferrer nofollow" href="/c">c</a><br>d</p></li></ol>' +
        '<hr><table><tbody><tr><th><p>e</p></th></tr></tbody></table>',
    )
    expect(page.read('text')).toBe('A b\n\nc\nd\n\ne')
  })

  test('unknown nodes and marks keep their text', () => {
    const page = pageOf(
      node('callout', { tone: 'warm' }, p('Ask ', ADA, text(' now', RED)), node('summary', null, 'Summary')),
      IMAGE,
      node('taskList', null, node('taskItem', { checked: true }, p('Done'))),
    )
    expect(page.read()).toBe('Ask @Ada now\n\nSummary\n\nDone\n')
    expect(page.read('html')).toBe('<p>Ask @Ada now</p><p>Summary</p><p>Done</p>')
    expect(page.read('text')).toBe('Ask @Ada now\n\nSummary\n\nDone')
  })

  test('text and attributes stay text in HTML', () => {
    const tag = '"><script>alert(1)</script>&amp;'
    const page = pageOf(
      node('heading', { level: tag }, tag),
      node('codeBlock', { language: tag }, tag),
      p(text('a', { type: 'link', attrs: { href: `/${tag}`, class: 'overlay', onclick: 'x()' } })),
      node('script', { src: 'x' }, 'b'),
      node('table', null, row(cell('c', { align: 'left;position:fixed', colwidth: ['1;top:0'], colspan: 1e9 }))),
    )
    const safe = '&quot;&gt;&lt;script&gt;alert(1)&lt;/script&gt;&amp;amp;'
    const html = page.read('html')
    expect(html).toContain(`<h1>${safe}</h1><pre><code>${safe}</code></pre>`)
    expect(html).toContain(`href="/${safe}">a</a></p><p>b</p>`)
    expect(html).not.toMatch(/<script|overlay|onclick|fixed|top:/)
    expect(pageOf('<script>x</script> <img src=x>').read('text')).toBe('<script>x</script> <img src=x>')
  })

  test.each(['javascript:alert(1)', ' JaVa\tScript:alert(1)', 'data:text/html,x', 'vbscript:x'])(
    'the link %j is dropped in both directions, and its text stays',
    (href) => {
      for (const page of [pageOf(`[a](<${href}>)`), pageOf(`![a](<${href}>)`), pageOf(p(text('a', link(href))))]) {
        expect(page.textAt(0).toDelta()).toEqual([{ insert: 'a' }])
        page.textAt(0).format(0, 1, { link: { href } })
        expect([page.read(), page.read('html'), page.blocks()]).toEqual(['a\n', '<p>a</p>', [p('a')]])
      }
    },
  )

  test('what StarterKit cannot hold keeps its text and its address', () => {
    expect(pageOf('![a *sun*](s.png) [![b](b.png)](/b) [`c`](/c) **d `e` f**').read()).toBe(
      '[a *sun*](s.png) [b](/b) [c](/c) **d** `e` **f**\n',
    )
  })

  test.each([
    ['cells beyond the last column', '> | a | b |\n> |-|-|\n> | 1 | `x|y` \\| z | |', 'a\n\nb\n\n1\n\nx|y | z |'],
    ['a definition that no link uses', '[Ada]: Yes\n[B]: /b\n\n[link][b]', '[Ada]: Yes\n\nlink'],
    ['tags with no partner', 'Use <code> or </u>, <s>not</s> <s>', 'Use <code> or </u>, not <s>'],
    ['front matter', '---\r\ntitle: A\r\ntags: [b]\r\n---\r\nText', 'title: A\ntags: [b]\n\nText'],
  ])('Markdown keeps the text of %s', (_what, markdown, kept) => {
    expect(pageOf(markdown).read('text')).toBe(kept)
  })

  test('an image keeps its title, and a mention with no label shows its id', () => {
    expect(pageOf('![a](a.png "Title")').read()).toBe('[a](a.png "Title")\n')
    expect(pageOf(p('For ', node('mention', { id: 'ada' }))).read()).toBe('For @ada\n')
  })

  test('marks that Markdown cannot put there become tags', () => {
    expect(pageOf(p(text('注意：', 'bold'), '这是')).read()).toBe('<strong>注意：</strong>这是\n')
    expect(pageOf(p(text('Note: ', 'bold'), 'snake_case & a < b ')).read()).toBe('**Note:** snake_case & a < b\n')
  })
})

describe('a write', () => {
  test('of Markdown keeps what that does not show', () => {
    const blocks = (word) => [
      node('heading', { level: 2, id: 'h1' }, `A ${word} title`),
      p(),
      IMAGE,
      node('paragraph', { textAlign: 'center' }, text(`Red ${word} text`, RED), ' for ', ADA, node('emoji'), ' '),
      node('taskList', null, node('taskItem', { checked: true }, p(`One ${word} task`))),
      node('table', null, row(cell(`Wide ${word}`, { colspan: 2 })), row(cell('a', { colwidth: [90] }), cell(word))),
      p(),
    ]
    expect(
      pageOf(...blocks('old'))
        .replace(/old/g, 'new')
        .blocks(),
    ).toEqual(blocks('new'))
  })

  test('of Markdown keeps the attributes of a block that it moves, and changes those that it shows', () => {
    const [a, b, c] = ['a', 'b', 'c'].map((id) => node('heading', { level: 1, id }, id))
    expect(pageOf(a, b, c).put('# b\n## c\n# a').blocks()).toEqual([b, { ...c, attrs: { level: 2, id: 'c' } }, a])
  })

  test('puts no block into an unknown node that may not allow it', () => {
    const columns = ['a', 'b'].map((name) => node('column', null, p(name)))
    expect(
      pageOf(node('columns', null, ...columns))
        .put('a\n# new\nb')
        .blocks(),
    ).toEqual(pageOf('a\n# new\nb').blocks())
    const callout = (...names) => node('callout', null, ...names.map((name) => p(name)))
    expect(pageOf(callout('a', 'b')).put('a\n\nnew\n\nb').blocks()).toEqual([callout('a', 'new', 'b')])
  })

  test('cuts a task list in two around a new block, and keeps what is ticked', () => {
    const [a, b] = [node('taskItem', { checked: true }, p('a'), IMAGE), node('taskItem', { checked: false }, p('b'))]
    expect(
      pageOf(node('taskList', null, a, b))
        .put('a\n# new\nb')
        .blocks(),
    ).toEqual([node('taskList', null, a), node('heading', { level: 1 }, 'new'), node('taskList', null, b)])
  })

  const task = (name, ...more) => node('taskItem', { checked: name !== 'b' }, p(name), ...more)
  const tasks = (...items) => node('taskList', null, ...items)
  const heading = (name) => node('heading', { level: 1 }, name)

  test.each([
    ['to the top of its list', 'c\n\na\n\nb\n# End', [tasks(task('c'), task('a'), task('b')), heading('End')]],
    ['to the bottom of its list', 'b\n\nc\n\na\n# End', [tasks(task('b'), task('c'), task('a')), heading('End')]],
    ['out of its list', 'b\n\nc\n# End\na', [tasks(task('b'), task('c')), heading('End'), tasks(task('a'))]],
  ])('keeps the tick of a task that it moves %s', (_where, markdown, blocks) => {
    expect(
      pageOf(tasks(task('a'), task('b'), task('c')), heading('End'))
        .put(markdown)
        .blocks(),
    ).toEqual(blocks)
  })

  test('keeps the tick of a task whose subtasks it removes, or puts a heading before', () => {
    const page = () => pageOf(tasks(task('a', tasks(task('b')))))
    expect(page().put('a').blocks()).toEqual([tasks(task('a'))])
    expect(page().put('a\n# new\nb').blocks()).toEqual([tasks(task('a')), heading('new'), tasks(task('b'))])
  })

  test('keeps the mentions and colours of a line whose kind and text both change, and gives them to no other line', () => {
    const page = () => pageOf(p(text('Red', RED), ' notes for ', ADA, IMAGE))
    expect(page().put('# Intro\n- Red plans for @Ada').blocks()).toEqual([
      heading('Intro'),
      node('bulletList', null, node('listItem', null, p(text('Red', RED), ' plans for ', ADA, IMAGE))),
    ])
    expect(page().put('# Results of the year').blocks()).toEqual([heading('Results of the year')])
  })

  test('keeps the images, mentions and colours of an unknown node that it has to remove', () => {
    const page = pageOf(node('details', null, node('summary', null, 'For ', ADA), IMAGE, p(text('red', RED))))
    expect(page.put('Only for @Ada\n# new\nred').blocks()).toEqual([
      p('Only for ', ADA),
      IMAGE,
      node('heading', { level: 1 }, 'new'),
      p(text('red', RED)),
    ])
  })

  test('keeps the images, mentions and colours of a line that it makes another kind of block', () => {
    const line = [text('Red', RED), IMAGE, ' for ', ADA]
    expect(
      pageOf(p(...line))
        .put('# Red for @Ada')
        .blocks(),
    ).toEqual([node('heading', { level: 1 }, ...line)])
    const items = [node('listItem', null, p(...line), IMAGE), node('listItem', null, p('b'))]
    const list = () => pageOf(node('bulletList', null, ...items))
    expect(list().put('1. Red for @Ada\n2. b').blocks()).toEqual([node('orderedList', { start: 1 }, ...items)])
    expect(list().put('- b').blocks()).toEqual([node('bulletList', null, items[1])])
  })

  test('does not bring to light the space that a line ends in', () => {
    expect(pageOf(p('a ')).put('a&#160;').read()).toBe('a&#160;\n')
  })

  test('fills an empty page or cell, and leaves no empty line', () => {
    expect(
      pageOf(p())
        .append('a')
        .append('')
        .append([p('b')])
        .blocks(),
    ).toEqual([p('a'), p('b')])
    const table = (content) => node('table', null, row(cell('a')), row(cell(content)))
    expect(pageOf(table('')).replace('|  |', '| b |').blocks()).toEqual([table('b')])
  })

  test('inserts only the characters that are new, wherever they are', () => {
    const page = pageOf('One cat sat on the mat 😀.\n\nStays.\n\n- The end')
    const update = page.prepare('One bat sat on the **mat** 😁.\n\nStays.\n\n- The very end')
    expect(insertedBy(update).filter(Boolean)).toEqual(['b', '😁', 'very '])
  })

  test.each([5, 300])('among %i paragraphs that all change or shift, leaves typing and a caret in theirs', (count) => {
    const lines = (word) =>
      Array.from({ length: count }, (_, at) => `Paragraph number ${at} is about ${at * 7}, ${word}.`)
    const page = pageOf(lines('roughly').join('\n\n'))
    const update = page.prepare(['A new start.', ...lines('exactly').toSpliced(1, 1), 'A new end.'].join('\n\n'))
    const typed = page.textAt(3)
    typed.insert(9, ' (typed)')
    const caret = Y.createRelativePositionFromTypeIndex(typed, 17)
    Y.applyUpdate(page.doc, update)
    expect(page.read('text').split('\n\n')[3]).toBe('Paragraph (typed) number 3 is about 21, exactly.')
    expect(Y.createAbsolutePositionFromRelativePosition(caret, page.doc)).toMatchObject({ type: typed, index: 17 })
  })

  test('edits both texts of a paragraph in which two people began to type at once', () => {
    const page = pageOf(p('one '))
    page.doc
      .getXmlFragment(root)
      .get(0)
      .push([new Y.XmlText('two')])
    expect(isEmptyUpdate(page.prepare([p('one two')]))).toBe(true)
    expect(insertedBy(page.prepare('ones two!'))).toEqual(['s', '!'])
  })

  test.each([
    ['quotes', `${'>'.repeat(5000)} a`, /nested more than/],
    ['lists', `${'- '.repeat(5000)}a`, /nested more than/],
    ['short rows', `${'|a'.repeat(200)}\n${'|-'.repeat(200)}\n${'a\n'.repeat(300)}`, /too many cells/],
    ['runs under one long link', `[${'*a*b'.repeat(1000)}](/${'x'.repeat(50_000)})`, /marks are past the limit/],
  ])('with thousands of %s is refused', (_what, markdown, reason) => {
    expect(() => pageOf(markdown)).toThrow(reason)
  })
})

describe('any page', () => {
  const SIGNS = [
    ...'ab1 \t\n\r*_~`\\[]()<>&#!|-+=:."\u00a0\u2028😀注'.matchAll(/./gsu),
    ...['    ', '1. ', '- ', '# ', '```', '&amp;', '<u>', '<br>', '---', '](', 'word ', 'http://a.b'].map((sign) => [
      sign,
    ]),
  ].map(([sign]) => sign)
  const some = (item, maxLength, minLength = 1) => fc.array(item, { minLength, maxLength })
  const words = some(fc.constantFrom(...SIGNS), 5).map((signs) => signs.join(''))

  function pages(isCustom) {
    const marks = fc.oneof(
      fc.constant([]),
      fc.constant(['code']),
      fc.subarray(['bold', 'italic', 'strike', 'underline', link('/a'), ...(isCustom ? [RED] : [])]),
      fc.tuple(words, words).map(([href, title]) => [{ type: 'link', attrs: { href, title } }]),
    )
    const run = fc.tuple(words, marks).map(([words, marks]) => text(words, ...marks))
    const atoms = [node('hardBreak'), ...(isCustom ? [ADA, node('emoji')] : [])]
    const line = some(fc.oneof({ arbitrary: run, weight: 4 }, fc.constantFrom(...atoms)), 4, 0)
    const holding = (type, attrs, content) => content.map((content) => node(type, attrs, ...content))
    const paragraph = holding('paragraph', isCustom ? { textAlign: 'right' } : null, line)
    const { block } = fc.letrec((tie) => {
      const blocks = some(tie('block'), 2)
      const item = holding(
        'listItem',
        null,
        fc.tuple(paragraph, some(tie('block'), 2, 0)).map((parts) => parts.flat()),
      )
      const cells = [null, ...(isCustom ? [{ colspan: 2 }, { rowspan: 2 }, { align: 'right' }] : [])]
      const cell = fc.oneof(...cells.map((attrs) => holding('tableCell', attrs, blocks)))
      return {
        block: fc.oneof(
          { maxDepth: 2 },
          paragraph,
          paragraph,
          holding('heading', { level: 2 }, line),
          holding('codeBlock', null, some(words, 1, 0)),
          fc.constant(node('horizontalRule')),
          holding('blockquote', null, blocks),
          holding('bulletList', null, some(item, 2)),
          holding('orderedList', { start: 9 }, some(item, 2)),
          holding('table', null, some(holding('tableRow', null, some(cell, 2)), 2)),
          ...(isCustom ? [fc.constant(IMAGE), holding('callout', null, blocks), holding('title', null, line)] : []),
        ),
      }
    })
    return some(block, 4)
  }
  const letters = (content) => textIn({ type: 'doc', content }).replace(/\s/g, '')

  test('keeps its text through Markdown', () => {
    fc.assert(
      fc.property(pages(false), (blocks) => {
        const markdown = pageOf(...blocks).read()
        expect(letters(parseMarkdown(markdown))).toBe(letters(blocks))
        expect(pageOf(markdown).read()).toBe(markdown)
      }),
      RUNS,
    )
  })

  test('is not changed by writing back what was read', () => {
    fc.assert(
      fc.property(pages(true), (blocks) => {
        const page = pageOf(...blocks)
        expect([page.read(), page.blocks()].map((read) => isEmptyUpdate(page.prepare(read)))).toEqual([true, true])
      }),
      RUNS,
    )
  })

  test("reads as the JSON or the Markdown that replaced it, and still fits the editor's schema", () => {
    const sorted = (page) =>
      JSON.stringify(page.blocks(), (key, value) =>
        key === 'marks' ? value.map((mark) => JSON.stringify(mark)).sort() : value,
      )
    const pairs = (isCustom) => fc.tuple(pages(isCustom), pages(isCustom), fc.constant(isCustom))
    fc.assert(
      fc.property(fc.oneof(pairs(true), pairs(false)), ([before, after, isCustom]) => {
        const wanted = pageOf(...after)
        expect(sorted(pageOf(...before).put(after))).toBe(sorted(wanted))
        const markdown = wanted.read()
        const page = pageOf(...before).put(markdown)
        expect(page.read()).toBe(markdown)
        if (!isCustom) for (const block of page.blocks()) schema.nodeFromJSON(block).check()
      }),
      RUNS,
    )
  })
})
