// The words and figures that the terminal and the page both show.
import type { Latency, Measure, Result, Run } from '../results/result.ts'

export const LABELS: Record<Measure, string> = {
  join: 'Join',
  edit: 'Edit delivery',
  presence: 'Presence',
  saved: 'Time to saved',
  rejoin: 'Back after the storm',
  bystander: 'Bystanders in the storm',
  lag: 'Load test’s own lag',
}

export const whole = (value: number): string => Math.round(value).toLocaleString('en-US')

export const milliseconds = (value: number): string => (value < 100 ? value.toFixed(1) : whole(value))

export function describeRun(run: Run): string {
  const lifetime = run.roomLifetimeSeconds === null ? '' : ` that last ${run.roomLifetimeSeconds} s`
  return [
    `${run.scenario}: ${whole(run.users)} users in rooms of ${whole(run.roomSize)}${lifetime}`,
    `${run.editRate} edits/s and ${run.presenceRate} presence/s each`,
    `${run.rampSeconds} s ramp, ${run.seconds} s load`,
    `${run.workers} ${run.workers === 1 ? 'worker' : 'workers'}`,
    `${run.urls.join(', ')}${run.affinity ? '' : ' without affinity'}`,
  ].join('; ')
}

/** With its head as the first row. */
export function latencyTable({ latency, storm }: Result): string[][] {
  const shown = { ...latency, bystander: storm?.bystander }
  const cells = ({ count, p50, p90, p99, p999, max }: Latency) => [
    whole(count),
    ...[p50, p90, p99, p999, max].map(milliseconds),
  ]
  const rows = Object.entries(LABELS).flatMap(([measure, label]) => {
    const one = shown[measure as Measure]
    return one ? [[label, ...cells(one)]] : []
  })
  return [['Milliseconds', 'count', 'p50', 'p90', 'p99', 'p99.9', 'max'], ...rows]
}

export function facts({ counts, storm, errors, cpuMs }: Result): [string, string][] {
  const kinds = Object.entries(errors).sort(([, a], [, b]) => b - a)
  const rows: [string, string][] = [
    ['Edits', `${whole(counts.edits)} made, ${whole(counts.saved)} saved, ${whole(counts.delivered)} deliveries`],
    ['Presence updates', whole(counts.presence)],
    ['Rooms checked', whole(counts.roomsChecked)],
    ['Errors', kinds.map(([kind, count]) => `${kind} × ${whole(count)}`).join(', ') || 'none'],
    ['Load test’s CPU', `${(cpuMs / 1000).toFixed(1)} s`],
  ]
  if (!storm) return rows
  const back = storm.allBackMs === null ? `${whole(counts.stormBack)} back` : `all back in ${whole(storm.allBackMs)} ms`
  const bystander = storm.bystander ? `; bystanders’ p99 ${milliseconds(storm.bystander.p99)} ms` : ''
  return [['Storm', `${whole(counts.stormDropped)} dropped, ${back}${bystander}`], ...rows]
}

export const PASSED = 'every room converged, and no saved edit is missing'
