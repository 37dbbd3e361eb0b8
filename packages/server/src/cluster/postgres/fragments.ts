// SQL that reads and writes share. Times of reports are Postgres's, so servers' clocks do not matter.
import { LIVE_MS } from '../../catalog/periods.ts'

export const ago = (ms: number): string => `now() - interval '${ms} milliseconds'`
export const msOf = (time: string): string => `floor(extract(epoch FROM ${time}) * 1000)::bigint`
export const NOW_MS: string = `(SELECT ${msOf('now()')})`
export const LIVE_HOLDS: string = `symphony_holds
  JOIN symphony_servers ON symphony_servers.id = server AND reported_at > ${ago(LIVE_MS)}`
