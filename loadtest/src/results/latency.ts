import hdr, { type Histogram } from 'hdr-histogram-js'
import { type Latencies, type Latency, MEASURES } from './result.ts'

const MAX_MICROSECONDS = 3600e6

/** Exact to 1%, and small enough to keep one for every second. */
export function newHistogram(): Histogram {
  return hdr.build({ bitBucketSize: 64, highestTrackableValue: MAX_MICROSECONDS, numberOfSignificantValueDigits: 2 })
}

export function record(histogram: Histogram, ms: number): void {
  histogram.recordValue(Math.min(MAX_MICROSECONDS, Math.max(0, Math.round(ms * 1000))))
}

export function latencyOf(histogram: Histogram): Latency {
  const at = (percentile: number) => histogram.getValueAtPercentile(percentile) / 1000
  const encoded = hdr.encodeIntoCompressedBase64(histogram)
  return {
    count: histogram.totalCount,
    p50: at(50),
    p90: at(90),
    p99: at(99),
    p999: at(99.9),
    max: at(100),
    histogram: encoded,
  }
}

/** Percentiles cannot be averaged, so the histograms are added. @throws if one cannot be decoded */
export function sumLatency(all: readonly (Latency | null | undefined)[]): Latency | null {
  const sum = newHistogram()
  for (const one of all) if (one) sum.add(hdr.decodeFromCompressedBase64(one.histogram, 64))
  return sum.totalCount > 0 ? latencyOf(sum) : null
}

export function sumLatencies(all: readonly Latencies[]): Latencies {
  const sums: Latencies = {}
  for (const measure of MEASURES) {
    const parts = all.flatMap((one) => one[measure] ?? [])
    const sum = parts.length > 1 ? sumLatency(parts) : parts[0]
    if (sum) sums[measure] = sum
  }
  return sums
}
