import { getStroke } from 'perfect-freehand'
import { memo, type NamedExoticComponent, type ReactElement } from 'react'
import { toPoints } from './geometry.ts'
import { nameOf, type Shape } from './shape.ts'

type Props = { shape: Shape; isDraft?: boolean }

export const ShapeView: NamedExoticComponent<Props> = memo(function ShapeView({ shape, isDraft = false }: Props) {
  return (
    // biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: an SVG group is not interactive
    <g
      className={isDraft ? 'draft' : 'shape'}
      role="img"
      aria-label={nameOf(shape)}
      aria-hidden={isDraft || undefined}
      data-kind={shape.kind}
      data-color={shape.color}
      transform={`translate(${shape.x} ${shape.y})`}
    >
      <Outline shape={shape} />
    </g>
  )
})

function Outline({ shape }: { shape: Shape }): ReactElement {
  if (shape.kind === 'line') return <Ink points={shape.points} />
  const { width, height } = shape
  if (shape.kind === 'rectangle') return <rect width={width} height={height} rx={Math.min(10, width / 2, height / 2)} />
  return <ellipse cx={width / 2} cy={height / 2} rx={width / 2} ry={height / 2} />
}

/** Tracing a line is the costly part of drawing, and its points stay the same array while it is moved. */
const Ink = memo(function Ink({ points }: { points: number[] }) {
  const edge = getStroke(toPoints(points), { size: 5.5, thinning: 0.35, smoothing: 0.6, streamline: 0.4, last: true })
  // Curves from midpoint to midpoint, with the edge's own points as their controls, leave no corners.
  const curves = edge.map(([x, y], index) => {
    const [nextX, nextY] = edge[(index + 1) % edge.length] ?? [x, y]
    return [x, y, (x + nextX) / 2, (y + nextY) / 2].map((value) => value.toFixed(2)).join(' ')
  })
  return <path d={`M${edge[0]?.join(' ')}Q${curves.join(' ')}Z`} />
})
