import { expect, onTestFinished, test, vi } from 'vitest'
import { Progress } from './progress.ts'

function run(isTTY: boolean) {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  let text = ''
  const progress = new Progress(4, { isTTY, write: (more) => (text += more) })
  progress.step()
  vi.advanceTimersByTime(5000)
  progress.step()
  progress.note('skipped \x1b[2J')
  progress.clear()
  return text
}

test('a terminal gets a bar, which gives way to notes', () => {
  const half = '[############------------] 2 of 4'
  expect(run(true).split('\r\x1b[K')).toEqual(['', `[${'-'.repeat(24)}] 0 of 4`, half, 'skipped %1B[2J\n', half, ''])
})

test('a log gets plain lines', () => {
  expect(run(false)).toBe('0 of 4\n2 of 4\nskipped %1B[2J\n')
})
