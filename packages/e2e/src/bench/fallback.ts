// Long polling through a proxy that refuses upgrades, holds replies and alternates servers: `npm run bench:fallback`.

import { cpus } from 'node:os'
import { SymphonyClient } from '@symphony/client'
import { officeProxy, startCluster } from '@symphony/testkit'
import { WebSocket } from 'ws'
import { percentile } from './percentile.ts'

const EDITS = 300

const cluster = await startCluster()
const proxy = await officeProxy(cluster.servers.map(({ port }) => port))
const clients: SymphonyClient[] = []

async function join(upgrades: 'refuse' | 'hang') {
  proxy.rules.upgrades = upgrades
  const client = new SymphonyClient(proxy.url, { WebSocket })
  clients.push(client)
  const start = performance.now()
  const room = client.enter('bench')
  await room.synced()
  console.log(`synced when the proxy is set to ${upgrades} upgrades: ${Math.round(performance.now() - start)} ms`)
  return room
}

function report(what: string, times: number[]): void {
  const at = (share: number) => percentile(times, share).toFixed(1)
  console.log(`${what}: median ${at(0.5)} ms, p99 ${at(0.99)} ms, longest ${at(1)} ms`)
}

try {
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, ${EDITS} edits`)
  const [ada, bo] = [await join('refuse'), await join('hang')]
  bo.doc.getMap('ping').observe(() => bo.doc.getMap('pong').set('edit', bo.doc.getMap('ping').get('edit')))
  const [saves, trips]: [number[], number[]] = [[], []]
  let answered = () => {}
  ada.doc.getMap('pong').observe(() => answered())
  for (let edit = 0; edit < EDITS; edit++) {
    const start = performance.now()
    const answer = new Promise<void>((resolve) => {
      answered = resolve
    })
    ada.doc.getMap('ping').set('edit', edit)
    await Promise.all([
      ada.saved().then(() => saves.push(performance.now() - start)),
      answer.then(() => trips.push(performance.now() - start)),
    ])
  }
  report('edit until saved', saves)
  report("edit until another user's answering edit is back", trips)
} finally {
  for (const client of clients) client.leave('bench')
  await cluster.stop()
  await proxy.close()
}
