import { expect, test } from 'vitest'
import { shapeAt, thin, touches } from './geometry.ts'
import { advance, startDrawing } from './gesture.ts'
import { MAX_LINE_POINTS, parseShape } from './shape.ts'

const line = parseShape('line', { kind: 'line', x: 100, y: 100, points: [0, 0, 100, 100] })
const cover = parseShape('cover', { kind: 'rectangle', x: 0, y: 0, width: 400, height: 400 })
const ellipse = parseShape('ellipse', { kind: 'ellipse', x: 0, y: 0, width: 200, height: 100 })

test('a line can be picked through a figure that covers it', () => {
  expect(shapeAt([line, cover], { x: 152, y: 148 }, 5)).toBe(line)
  expect(shapeAt([line, cover], { x: 190, y: 110 }, 5)).toBe(cover)
})

test('an ellipse does not reach into the corners of its box', () => {
  expect(shapeAt([ellipse], { x: 100, y: 50 }, 5)).toBe(ellipse)
  expect(shapeAt([ellipse], { x: 5, y: 5 }, 5)).toBeUndefined()
})

test('a marquee catches the outlines that cross it, and nothing that is only near or around it', () => {
  expect(touches(line, { x: 140, y: 140, width: 20, height: 20 })).toBe(true)
  expect(touches(line, { x: 170, y: 100, width: 20, height: 20 })).toBe(false)
  expect(touches(cover, { x: 140, y: 140, width: 20, height: 20 })).toBe(false)
})

test('thinning keeps both ends', () => {
  expect(thin([0, 0, 1, 1, 2, 2, 3, 3, 4, 4], 3)).toEqual([0, 0, 2, 2, 4, 4])
})

test('P7: a line that is drawn without end stays one that others accept', () => {
  let gesture = startDrawing('line', 'ink', 1, { x: 0, y: 0 })
  for (let step = 1; step <= 2 * MAX_LINE_POINTS; step++) gesture = advance(gesture, { x: 2 * step, y: 0 }, 1, false)
  expect(parseShape('long', gesture.shape)?.points.slice(-2)).toEqual([4 * MAX_LINE_POINTS, 0])
})
