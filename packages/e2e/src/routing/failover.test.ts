import { describe, expect, test } from 'vitest'
import { backendOf } from '../cluster/testing/backend.ts'
import { CONVERGE, withSharedStage } from '../cluster/testing/stage.ts'
import { holding, metrics, sdkUser, stockUser } from './testing/users.ts'

// Under load, moto alone can take seconds of the ten.
const sharedStage = withSharedStage('minio', { routing: true })

const FAULTS = {
  killed: (server) => server.kill(),
  frozen: (server) => process.kill(server.pid, 'SIGSTOP'),
  drained: (server) => void server.kill('SIGTERM'),
  'cut off from the stores': ({ lines }) => [lines.redis, lines.s3].map((line) => line.cut()),
}

describe("P1, P2: no edit is lost, users elsewhere save again within 10 s and keep their sockets, when a room's server is", () => {
  test.for(Object.keys(FAULTS))('%s', async (fault, context) => {
    const stage = await sharedStage(context)
    const [a, b, c] = stage.servers
    // The next test gets a new one in its place.
    stage.defer(() => a.kill())
    const routed = async () => (await metrics([b, c], 'symphony_routed_connections')).sort()
    await expect.poll(routed).toEqual([0, 0])

    const room = fault.replaceAll(' ', '-')
    // Ada never sends an edit again, and takes her copy with her.
    const ada = await stage.join(a, room)
    await stage.listed(room)
    const bo = await sdkUser(stage, b, room)
    const cy = await sdkUser(stage, c, room, { transport: 'http' })
    const [di, ed] = [await stockUser(stage, b, room), await stockUser(stage, c, room)]
    const users = [bo, cy, di, ed]
    di.awareness.setLocalState({ name: 'Di' })
    let typed = 0
    const typing = setInterval(() => {
      users[typed++ % users.length].text.insert(0, 'x')
      if (ada.socket.readyState === ada.socket.OPEN) ada.doc.getMap('items').set(`${ada.sentCount + 1}`, true)
    }, 50)
    stage.defer(() => clearInterval(typing))
    await expect.poll(() => ada.savedCount).toBeGreaterThan(10)
    expect(holding(stage.servers, room)).toEqual([1, 0, 0])

    await FAULTS[fault](a)
    const { ask } = backendOf(stage.cluster)
    const isSavedElsewhere = async () => {
      await expect.poll(routed, { ...CONVERGE, interval: 200 }).toEqual([0, 2])
      clearInterval(typing)
      await Promise.all([bo.room.saved(), cy.room.saved(), reading])
      return true
    }
    const reading = ask(c, 'GET', `/rooms/${room}/json`)
    let isSaved = false
    const saving = isSavedElsewhere().then((result) => (isSaved = result))
    await Promise.all([saving, expect.poll(() => isSaved, CONVERGE).toBe(true)])

    await expect.poll(() => users.map(({ text }) => text.length), CONVERGE).toEqual(Array(4).fill(typed))
    await expect.poll(() => ed.awareness.getStates().get(di.awareness.clientID), CONVERGE).toEqual({ name: 'Di' })
    const { items } = await ask(b, 'GET', `/rooms/${room}/json`)
    for (let edit = 1; edit <= ada.savedCount; edit++) expect(items[edit], `Ada's edit ${edit}`).toBe(true)
    await expect.poll(() => holding([b, c], room).sort(), CONVERGE).toEqual([0, 1])
    expect([bo.sockets, di.closes, ed.closes]).toEqual([1, 0, 0])

    if (fault !== 'frozen') return
    // It wakes with a client of its own, whom it sends to the room's new server.
    process.kill(a.pid, 'SIGCONT')
    expect((await ada.closed).code).toBe(1012)
    expect((await stage.enter(a, room)).text.length).toBe(typed)
    expect([bo.sockets, di.closes, ed.closes]).toEqual([1, 0, 0])
  })
})
