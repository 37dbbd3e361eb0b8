import { randomBytes } from 'node:crypto'
import { freePort } from './ports.ts'
import { type TcpProxy, tcpProxy } from './proxy.ts'
import { type RedisOptions, type RedisService, startRedis } from './redis.ts'
import { tcpTap } from './tap.ts'
import { until } from './until.ts'

const SLOTS = 16_384
/** So long that a busy machine causes no failover. */
const PATIENT_MS = '120000'
const IMPATIENT_MS = '500'

export interface RedisClusterOptions extends Pick<RedisOptions, 'secured'> {
  /** Gives each primary a replica. */
  replicas?: boolean
  /** Adds a primary that has no slot, as the last node. */
  spare?: boolean
  /** What the nodes call themselves, in place of their IP address. */
  hostname?: string
}

export interface RedisNode extends RedisService {
  readonly id: string
}

/** A slot on its way from one primary to another. */
export interface SlotMove {
  /** Moves these keys, or all that the slot has. */
  migrate(keys?: string[]): Promise<void>
  /** Moves what is left, and gives the slot its new owner. */
  finish(): Promise<void>
}

/** Its `port` and `url` are the first node's. `command` runs on every primary, and joins the replies with line breaks. */
export interface RedisClusterService extends RedisService {
  readonly nodes: readonly RedisNode[]
  ownerOf(key: string): Promise<RedisNode>
  replicaOf(primary: RedisNode): RedisNode
  /** Begins to move a key's slot, by default to the next primary. */
  beginMove(key: string, target?: RedisNode): Promise<SlotMove>
  /** Lets a primary's replica catch up, and keeps all later writes from it. */
  holdBackReplica(primary: RedisNode): Promise<void>
  /** Kills or freezes a primary, and waits until the other nodes have noticed and elected its replica. */
  failOver(primary: RedisNode, fault?: 'kill' | 'freeze'): Promise<void>
  /** Has a primary and its replica swap roles, as maintenance does. */
  switchOver(primary: RedisNode): Promise<void>
}

interface Plan {
  id: string
  port: number
  busPort: number
  primaryId?: string
  slots?: string
}

async function plan({ replicas, spare }: RedisClusterOptions): Promise<Plan[]> {
  const node = async (role: Partial<Plan>): Promise<Plan> => ({
    id: randomBytes(20).toString('hex'),
    port: await freePort(),
    busPort: await freePort(),
    ...role,
  })
  const start = (third: number): number => Math.floor((SLOTS * third) / 3)
  const plans = await Promise.all([0, 1, 2].map((n) => node({ slots: `${start(n)}-${start(n + 1) - 1}` })))
  if (replicas) plans.push(...(await Promise.all(plans.map(({ id }) => node({ primaryId: id })))))
  return spare ? [...plans, await node({})] : plans
}

/** A node's nodes.conf. With it the cluster is whole from the start, where meeting and gossip would take seconds. */
function nodesFile(plans: Plan[], self: Plan, hostname = ''): string {
  const lines = plans.map(({ id, port, busPort, primaryId, slots }, index) => {
    const flags = `${id === self.id ? 'myself,' : ''}${primaryId ? 'slave' : 'master'}`
    const line = `${id} 127.0.0.1:${port}@${busPort},${hostname} ${flags} ${primaryId ?? '-'} 0 0 ${index + 1} connected`
    return slots ? `${line} ${slots}` : line
  })
  return `${lines.join('\n')}\nvars currentEpoch ${plans.length} lastVoteEpoch 0\n`
}

const offsetOf = async (node: RedisNode): Promise<number> =>
  Number(/master_repl_offset:(\d+)/.exec(await node.command('INFO', 'replication'))?.[1])

const says = async (node: RedisNode, command: string[], text: string): Promise<boolean> =>
  (await node.command(...command)).includes(text)

/** A Redis Cluster of three primaries, which keeps no data on disk. */
export async function startRedisCluster(options: RedisClusterOptions = {}): Promise<RedisClusterService> {
  const { secured, hostname } = options
  const plans = await plan(options)
  const nodes = await Promise.all(
    plans.map(async (self): Promise<RedisNode> => {
      const args = [
        ...['--cluster-enabled', 'yes', '--cluster-port', String(self.busPort), '--cluster-node-timeout', PATIENT_MS],
        ...['--cluster-replica-validity-factor', '0', '--cluster-allow-replica-migration', 'no'],
        ...(hostname ? ['--cluster-announce-hostname', hostname, '--cluster-preferred-endpoint-type', 'hostname'] : []),
        ...(secured ? ['--tls-cluster', 'yes', '--tls-replication', 'yes', '--masterauth', secured.password] : []),
      ]
      const files = { 'nodes.conf': nodesFile(plans, self, hostname) }
      return { ...(await startRedis({ port: self.port, secured, args, files })), id: self.id }
    }),
  )
  const byId = (id: string | undefined): RedisNode => nodes.find((node) => node.id === id) as RedisNode
  const running = new Set(nodes)
  const primaries = plans.filter((node) => !node.primaryId).map(({ id }) => byId(id))
  const replicas = new Map(plans.flatMap(({ id, primaryId }) => (primaryId ? [[byId(primaryId), byId(id)]] : [])))

  const onAll = (among: Iterable<RedisNode>, ...words: string[]): Promise<string[]> =>
    Promise.all([...among].map((node) => node.command(...words)))

  async function whole(): Promise<void> {
    for (const node of running) await until('the cluster', () => says(node, ['CLUSTER', 'INFO'], 'cluster_state:ok'))
  }

  function replicaOf(primary: RedisNode): RedisNode {
    const replica = replicas.get(primary)
    if (!replica) throw new Error('That node has no replica')
    return replica
  }

  const copying = (replica: RedisNode): Promise<boolean> =>
    until('a replica to copy', () => says(replica, ['INFO', 'replication'], 'link_status:up'))

  const slotOf = (key: string): Promise<string> => (primaries[0] as RedisNode).command('CLUSTER', 'KEYSLOT', key)

  async function ownerOf(key: string): Promise<RedisNode> {
    const slot = Number(await slotOf(key))
    const covers = (range: string): boolean => {
      const [first, last = first] = range.split('-').map(Number)
      return slot >= Number(first) && slot <= Number(last)
    }
    const rows = (await (primaries[0] as RedisNode).command('CLUSTER', 'NODES'))
      .split('\n')
      .map((row) => row.split(' '))
    return byId(rows.find((row) => row.slice(8).some(covers))?.[0])
  }

  async function beginMove(key: string, to?: RedisNode): Promise<SlotMove> {
    const [slot, source] = [await slotOf(key), await ownerOf(key)]
    const target = to ?? (primaries[(primaries.indexOf(source) + 1) % primaries.length] as RedisNode)
    await target.command('CLUSTER', 'SETSLOT', slot, 'IMPORTING', source.id)
    await source.command('CLUSTER', 'SETSLOT', slot, 'MIGRATING', target.id)
    async function migrate(some?: string[]): Promise<void> {
      const keys = some ?? (await source.command('CLUSTER', 'GETKEYSINSLOT', slot, '10000')).split('\n').filter(Boolean)
      const auth = secured ? ['AUTH', secured.password] : []
      if (keys.length === 0) return
      await source.command('MIGRATE', '127.0.0.1', String(target.port), '', '0', '20000', ...auth, 'KEYS', ...keys)
    }
    async function finish(): Promise<void> {
      await migrate()
      for (const node of new Set([target, source, ...primaries])) {
        await node.command('CLUSTER', 'SETSLOT', slot, 'NODE', target.id)
      }
    }
    return { migrate, finish }
  }

  async function holdBackReplica(primary: RedisNode): Promise<void> {
    const written = await offsetOf(primary)
    await until('the replica to catch up', async () => (await offsetOf(replicaOf(primary))) >= written)
    await primary.command('ACL', 'SETUSER', 'default', '-psync', '-sync')
    await primary.command('CLIENT', 'KILL', 'TYPE', 'replica')
  }

  async function promoted(primary: RedisNode): Promise<RedisNode> {
    const replica = replicaOf(primary)
    const isPrimary = new RegExp(`^${replica.id} \\S+ (myself,)?master`, 'm')
    for (const node of running) {
      await until('a failover', async () => isPrimary.test(await node.command('CLUSTER', 'NODES')), 60_000)
    }
    primaries[primaries.indexOf(primary)] = replica
    replicas.delete(primary)
    return replica
  }

  async function failOver(primary: RedisNode, fault = 'kill'): Promise<void> {
    running.delete(primary)
    if (fault === 'freeze') process.kill(primary.pid, 'SIGSTOP')
    else await primary.stop()
    await onAll(running, 'CONFIG', 'SET', 'cluster-node-timeout', IMPATIENT_MS)
    await promoted(primary)
    await onAll(running, 'CONFIG', 'SET', 'cluster-node-timeout', PATIENT_MS)
    await whole()
  }

  async function switchOver(primary: RedisNode): Promise<void> {
    await replicaOf(primary).command('CLUSTER', 'FAILOVER')
    replicas.set(await promoted(primary), primary)
    await copying(primary)
  }

  await whole()
  for (const replica of replicas.values()) await copying(replica)
  return {
    ...(nodes[0] as RedisNode),
    nodes,
    command: async (...words) => (await onAll(primaries, ...words)).join('\n'),
    stop: async () => void (await Promise.all(nodes.map((node) => node.stop()))),
    ownerOf,
    replicaOf,
    beginMove,
    holdBackReplica,
    failOver,
    switchOver,
  }
}

/**
 * One client's lines to all of a cluster's nodes, which break together. `port` leads to the first. The nodes' ports
 * are replaced by those of the lines in what they answer, so that the client finds no way around.
 */
export async function redisClusterProxy(
  { nodes }: RedisClusterService,
  passes: Parameters<typeof tcpTap>[1] = () => true,
): Promise<TcpProxy> {
  const lines = new Map<string, TcpProxy>()
  const rewrite: typeof passes = (chunk, direction) => {
    // All ports have five digits.
    const ports = direction === 'reply' ? chunk.toString('latin1').matchAll(/(?<=:)\d{5}(?=\r\n)/g) : []
    for (const { 0: port, index } of ports) chunk.write(String(lines.get(port)?.port ?? port), index, 'latin1')
    return passes(chunk, direction)
  }
  const taps = []
  for (const { port } of nodes) {
    const tap = await tcpTap(port, rewrite)
    taps.push(tap)
    lines.set(String(port), await tcpProxy(tap.port))
  }
  const proxies = [...lines.values()]
  const parts = [...proxies, ...taps]
  const onAll = (action: 'cut' | 'stall' | 'restore') => (): void => {
    for (const proxy of proxies) proxy[action]()
  }
  return {
    port: (proxies[0] as TcpProxy).port,
    passed: () => proxies.map((proxy) => proxy.passed()).reduce((a, b) => ({ up: a.up + b.up, down: a.down + b.down })),
    cut: onAll('cut'),
    stall: onAll('stall'),
    restore: onAll('restore'),
    slow(bytesPerMs) {
      for (const proxy of proxies) proxy.slow(bytesPerMs)
    },
    retarget() {
      throw new Error('A cluster has no one address to move')
    },
    close: async () => void (await Promise.all(parts.map((part) => part.close()))),
  }
}
