import { Symphony } from '@symphony/node'
import { type Plan, roomPrefix, serverFor } from '../plan.ts'

/** Gives null if there is no secret. */
export type Mint = (user: string) => Promise<string | null>

/** The tokens open this run's rooms and no others. */
export function minter(plan: Plan, secret: string | undefined): Mint {
  if (secret === undefined) return async () => null
  const backend = new Symphony({ url: serverFor(plan, 0), secret })
  const rooms = { [`${roomPrefix(plan)}*`]: 'write' as const }
  return (user) => backend.token({ user: `loadtest-${plan.id}-${user}`, rooms, ttlSeconds: plan.tokenSeconds })
}
