import { type ReactNode, useEffect, useRef, useState } from 'react'
import type uPlot from 'uplot'
import { clock, NO_VALUE } from '../format.ts'
import { createPlot, type PlotStyle } from './plot.ts'

/** A null value is a gap. */
export type Sample = [at: number, value: number | null]

interface Props extends Pick<PlotStyle, 'format'> {
  label: string
  hint?: string | undefined
  value: number | null | undefined
  samples: Sample[]
  stepped?: boolean
}

/** A figure as it is now, over a chart of its past. */
export function Metric({ label, hint, value, samples, format, stepped = false }: Props): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const [plot, setPlot] = useState<uPlot>()
  const [hovered, setHovered] = useState<number | null>(null)

  useEffect(() => {
    const stop = new AbortController()
    setPlot(createPlot(element.current as HTMLElement, { format, stepped }, setHovered, stop.signal))
    return () => stop.abort()
  }, [format, stepped])
  useEffect(() => plot?.setData([samples.map(([at]) => at), samples.map(([, y]) => y)]), [plot, samples])

  const show = (figure: Props['value']): string => (typeof figure === 'number' ? format(figure) : NO_VALUE)
  const sample = hovered === null ? undefined : samples[hovered]
  const peak = samples.reduce((most, [, y]) => Math.max(most, y ?? 0), 0)
  return (
    <section className="panel metric" aria-label={label}>
      <h2>{label}</h2>
      <p>
        <span className="figure">{show(value)}</span>
        <span className="muted">{sample ? `${show(sample[1])} at ${clock(sample[0], true)}` : hint}</span>
      </p>
      <div
        ref={element}
        className="chart"
        data-empty={samples.length === 0}
        role="img"
        aria-label={samples.length > 0 ? `Chart over time, with a peak of ${format(peak)}` : 'Empty chart'}
      />
    </section>
  )
}
