// Draws the report's charts. uPlot and the data are earlier in the page.
const { seconds, charts } = JSON.parse(document.getElementById('data').textContent)
const HEIGHT = 200
const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400, 604_800, 2_592_000]

/** A function, so that each redraw takes the colour of the current scheme. */
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(`--${name}`)
const number = (value) => value.toLocaleString('en-US', { maximumFractionDigits: value < 100 ? 1 : 0 })
const clock = (value) => `${Math.floor(value / 60)}:${String(Math.floor(value % 60)).padStart(2, '0')}`

/** A value between two gaps has no line to show it, so it gets a point. */
function loneIndexes(values) {
  const has = (index) => typeof values[index] === 'number'
  return [...values.keys()].filter((index) => has(index) && !has(index - 1) && !has(index + 1))
}

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties))
}

function draw({ title, unit, lines }) {
  const card = add(document.getElementById('charts'), 'section', { className: 'card' })
  add(add(card, 'h2', { textContent: `${title} ` }), 'small', { textContent: unit })
  const holder = add(card, 'div')
  const axis = {
    stroke: colour('muted'),
    font: '12px system-ui, sans-serif',
    grid: { stroke: colour('rule'), width: 1 },
    ticks: { show: false },
  }
  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height: HEIGHT,
      cursor: { y: false, sync: { key: 'time' } },
      scales: {
        x: { time: false },
        y: { range: (_plot, _min, max) => uPlot.rangeNum(0, max || 1, 0.1, true) },
      },
      axes: [
        { ...axis, size: 28, incrs: TIME_STEPS, values: (_plot, ticks) => ticks.map(clock) },
        { ...axis, size: 60 },
      ],
      series: [
        { label: 'time', value: (_plot, value) => (value === null ? '' : clock(value)) },
        ...lines.map(({ label, values }, index) => ({
          label,
          stroke: colour(`line-${index}`),
          width: label === 'max' ? 1 : 2,
          value: (_plot, value) => (value === null ? '' : number(value)),
          points: { show: false, filter: () => loneIndexes(values), size: 6, fill: colour(`line-${index}`) },
        })),
      ],
    },
    [seconds, ...lines.map(({ values }) => values)],
    holder,
  )
  new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height: HEIGHT })).observe(holder)
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw())
}

charts.forEach(draw)
