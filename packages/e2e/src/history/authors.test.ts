import { describe, test } from 'vitest'
import { backendOf } from '../cluster/testing/backend.ts'
import { withStages, write } from '../cluster/testing/stage.ts'
import { providersOf } from '../hocuspocus/testing/providers.ts'
import { sdkUser, stockUser } from '../routing/testing/users.ts'
import { updateWith } from '../testing/updates.ts'

const stageCluster = withStages('minio')
const SOON = { timeout: 60_000, interval: 200 }

describe.concurrent('each kind of client is the author of what it inserts and deletes, also after a kill', () => {
  test.for([true, false])('with routing %s', async (routing, context) => {
    const { expect } = context
    const env = { SYMPHONY_AUTH: 'on', SYMPHONY_VERSION_INTERVAL: 'off' }
    const stage = await stageCluster(context, { servers: 2, routing, env })
    const [a, b] = stage.servers
    const { token, ask, call } = backendOf(stage.cluster)
    const creator = await stage.join(a, 'plan', { token: token('creator'), initial: updateWith('0123') })
    const users = {
      socket: await sdkUser(stage, b, 'plan', { token: token('socket') }),
      polling: await sdkUser(stage, b, 'plan', { token: token('polling'), transport: 'http' }),
      stock: await stockUser(stage, b, `plan?token=${token('stock')}`),
      hocuspocus: await providersOf(4, context.onTestFinished).join(b, 'plan', { token: token('hocuspocus') }),
    }
    const { id } = await ask(a, 'POST', '/rooms/plan/versions', { name: 'Digits' })
    for (const [at, [name, { text }]] of Object.entries(users).entries()) {
      text.doc.getMap('signed').set(name, true)
      text.delete(0, 1)
      for (const other of [creator, ...Object.values(users)])
        await expect.poll(() => other.text.length, SOON).toBe(3 - at)
    }
    await ask(b, 'POST', '/rooms/plan/doc', updateWith('note', 'api'))
    await write(creator, '!')
    await a.kill()

    async function changes(version) {
      const { body } = await call(b, 'GET', `/rooms/plan/versions/${version}/changes`)
      return body.changes?.map(({ user, op, path, value }) => `${user} ${op} ${path.join('.')} ${value}`).sort()
    }
    const made = Object.keys(users).flatMap((name, at) => [
      `${name} set signed.${name} true`,
      `${name} delete text.0 ${at}`,
    ])
    await expect
      .poll(() => changes('current'), SOON)
      .toEqual([...made, 'backend insert api.0 note', 'creator insert text.0 !'].sort())
    expect(await changes(id)).toEqual(['creator insert text.0 0123'])
  })
})
