import { affinityKey } from '@symphony/protocol'

/** The server that a balancer picks by the key may be the broken one, so later tries go to any. */
const TRIES_WITH_AFFINITY = 2

export function roomUrl(server: string, room: string, failures: number): string {
  const query = failures < TRIES_WITH_AFFINITY ? `?shard=${affinityKey(room)}` : ''
  return `${server}/rooms/${encodeURIComponent(room)}${query}`
}
