// The intervals and retention times of every catalog.
import type { Span } from './view.ts'

/** A server that has not reported for this long is gone. */
export const LIVE_MS = 20_000
/** A server that is gone stays in the list for this long after its last report. */
export const FORGET_MS = 300_000
/** A change stays in the summary for this long. */
export const CHANGED_MS = 5000

export const SPANS: Record<Span, { stepMs: number; lengthMs: number }> = {
  hour: { stepMs: 10_000, lengthMs: 3_600_000 },
  day: { stepMs: 300_000, lengthMs: 86_400_000 },
}

/** Totals and changed rooms are sampled at this interval. */
export const SAMPLE_MS: number = SPANS.hour.stepMs
/** Bounds the work of one sample. Other rooms wait for the next. */
export const ROOMS_PER_SAMPLE = 10_000

export function startOfStep(at: number, stepMs: number): number {
  return at - (at % stepMs)
}
