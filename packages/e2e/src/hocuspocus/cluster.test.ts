// Hocuspocus's own provider, where its room is on another server than the one that it reached.
import { expect, test } from 'vitest'
import { withSharedStage } from '../cluster/testing/stage.ts'
import { holding } from '../routing/testing/users.ts'
import { providersOf, VERSIONS } from './testing/providers.ts'

const sharedStage = withSharedStage('minio', { routing: true })

test.for(['SIGKILL', 'SIGTERM'])(
  "P1, P2: after %s for a room's server, its providers go on over the same sockets and lose nothing",
  async (signal, context) => {
    const { servers, join, listed, defer } = await sharedStage(context)
    const [holder, ...others] = servers
    const room = signal
    const first = await join(holder, room)
    first.doc.getText('large').insert(0, 'x'.repeat(300_000))
    await first.saved()
    await listed(room)
    const users = await Promise.all(VERSIONS.map((version, at) => providersOf(version).join(others[at % 2], room)))
    expect(holding(servers, room)).toEqual([1, 0, 0])
    for (const [at, user] of users.entries()) user.provider.setAwarenessField('at', at)

    let typed = 0
    const typing = setInterval(() => users[typed++ % users.length].type('x'), 10)
    defer(() => clearInterval(typing))
    await expect.poll(() => typed).toBeGreaterThan(30)
    await holder.kill(signal)
    const typedBefore = typed
    await expect.poll(() => typed).toBeGreaterThan(typedBefore + 30)
    clearInterval(typing)

    await Promise.all(users.map((user) => user.saved()))
    await expect.poll(() => users.map((user) => user.text.length)).toEqual([typed, typed, typed])
    const newcomer = await providersOf(4).join(others[0], room)
    expect([newcomer.text.length, newcomer.document.getText('large').length]).toEqual([typed, 300_000])
    await expect.poll(() => new Set(newcomer.others().map(({ at }) => at))).toEqual(new Set([0, 1, 2]))
    newcomer.provider.sendStateless('hello')
    const told = { closes: [], denials: [], surplus: 0, scopes: ['read-write'], stateless: ['hello'] }
    await expect.poll(() => users.map(({ seen }) => seen)).toEqual([told, told, told])
  },
)
