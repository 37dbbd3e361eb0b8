import uPlot from 'uplot'
import { clock } from '../format.ts'

export interface PlotStyle {
  format(value: number): string
  /** Each value holds until the next. */
  stepped: boolean
}

const MIN_WIDTH_MS = 120_000
const TIME_STEPS_MS = [1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720].map((minutes) => minutes * 60_000)
const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat()

/** A chart that fills its element, and follows its size and the colour scheme until `signal` aborts. */
export function createPlot(
  element: HTMLElement,
  { format, stepped }: PlotStyle,
  onHover: (index: number | null) => void,
  signal: AbortSignal,
): uPlot {
  const color = (name: string) => () => getComputedStyle(element).getPropertyValue(name)
  const size = () => ({ width: element.clientWidth, height: element.clientHeight })
  const axis = { stroke: color('--muted'), font: '11px Inter, system-ui, sans-serif', ticks: { show: false } }
  const plot = new uPlot(
    {
      ...size(),
      ms: 1,
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false } },
      scales: {
        x: { range: (_, min, max) => (max === null ? [null, null] : [Math.min(min, max - MIN_WIDTH_MS), max]) },
        y: { range: (_, _min, max) => [0, Math.max((max ?? 0) * 1.2, 2)] },
      },
      axes: [
        {
          ...axis,
          size: 26,
          space: 64,
          incrs: TIME_STEPS_MS,
          grid: { show: false },
          values: (_, times) => times.map((at) => clock(at)),
        },
        {
          ...axis,
          size: 58,
          space: 22,
          incrs: WHOLE_STEPS,
          grid: { stroke: color('--edge'), width: 1 },
          values: (_, values) => values.map(format),
        },
      ],
      series: [
        {},
        {
          stroke: color('--accent'),
          fill: color('--wash'),
          width: 1.5,
          points: { show: false },
          ...(stepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
        },
      ],
      hooks: { setCursor: [({ cursor }) => onHover(cursor.idx ?? null)] },
    },
    [[], []],
    element,
  )
  const resizes = new ResizeObserver(() => plot.setSize(size()))
  resizes.observe(element)
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw(), { signal })
  signal.addEventListener('abort', () => {
    resizes.disconnect()
    plot.destroy()
  })
  return plot
}
