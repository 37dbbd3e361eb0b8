import { roomNameProblem } from '@symphony/protocol'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { pathOf, roomOf } from './file-names.ts'

test.each([
  ['docs/Plan', 'docs%2FPlan.yjs'],
  ['a%2Fb', 'a%252Fb.yjs'],
  ['.env', '%2Eenv.yjs'],
  ['nul', '%6Eul.yjs'],
  ['x'.repeat(251), `${'x'.repeat(251)}.yjs`],
  [`${'x'.repeat(251)}.y`, `${'x'.repeat(251)}.dir/%2Ey.yjs`],
])('the room %s is the file %s', (room, file) => {
  expect(pathOf(room, false).join('/')).toBe(file)
})

test('every room comes back from a short and visible path, which needs no case if capitals are escaped', () => {
  const unit = fc.constantFrom(...'aAé日😀./%\\ +', 'con', '.yjs', '.dir', '%41')
  const names = fc.string({ unit, maxLength: 150, size: 'max' }).filter((name) => !roomNameProblem(name))
  const property = fc.property(names, fc.boolean(), (room, escapeCapitals) => {
    const path = pathOf(room, escapeCapitals)
    for (const segment of path) expect(segment).toMatch(/^(?!\.)[\w%.]{5,255}$/)
    expect(roomOf(path)).toBe(room)
    if (escapeCapitals) expect(roomOf(path.map((segment) => segment.toLowerCase()))).toBe(room)
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})
