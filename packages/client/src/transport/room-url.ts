import { affinityKey, TRIES_WITH_AFFINITY } from '@symphony/protocol'

export function roomUrl(server: string, room: string, failures: number): string {
  const query = failures < TRIES_WITH_AFFINITY ? `?shard=${affinityKey(room)}` : ''
  return `${server}/rooms/${encodeURIComponent(room)}${query}`
}
