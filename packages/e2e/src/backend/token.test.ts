import { expect, test } from 'vitest'
import { join, knock } from '../testing/harness.ts'
import { guardedServerHere } from '../testing/server-here.ts'
import { SECRET } from '../testing/tokens.ts'
import { run } from './testing/backend.ts'

const env = { SYMPHONY_SECRET: SECRET }

test('P5: a printed token opens what it names, and no more', async () => {
  const { server } = await guardedServerHere()
  const rooms = ['acme/*', 'acme/handbook=read', 'acme/pay=none', 'a=b=write'].flatMap((room) => ['--room', room])
  const can = ['acme/*=comment, history', 'a=b=comment', 'a=b=history', 'acme/pay='].flatMap((one) => ['--can', one])
  const { code, output } = await run(
    ['token', '--user', 'ada', ...rooms, ...can, '--ttl', '15m', '--info', '{"name":"Ada"}'],
    env,
  )
  expect(code).toBe(0)
  const token = output.trim()
  const claims = JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString())
  expect(claims).toEqual({
    sub: 'ada',
    iat: expect.any(Number),
    exp: claims.iat + 900,
    info: { name: 'Ada' },
    rooms: { 'acme/*': 'write', 'acme/handbook': 'read', 'acme/pay': 'none', 'a=b': 'write' },
    can: { 'acme/*': ['comment', 'history'], 'a=b': ['comment', 'history'], 'acme/pay': [] },
  })
  await join(server, 'acme/board', { token })
  expect((await (await knock(server, 'acme/pay', { token })).closed).code).toBe(4403)

  const admin = (await run(['token', '--user', 'root', '--admin'], env)).output.trim()
  const list = (bearer: string) =>
    fetch(`${server.httpUrl}/api/rooms`, { headers: { authorization: `Bearer ${bearer}` } })
  expect([(await list(admin)).status, (await list(token)).status]).toEqual([200, 403])
})

test.each([
  [['--admin'], {}, 'SYMPHONY_SECRET'],
  [[], env, '--room or --admin'],
  [['--room', 'a=raed'], env, 'not "raed"'],
  [['--room', 'a*b'], env, 'prefixes'],
  [['--room', 'a', '--can', 'api'], env, '--can needs'],
  [['--room', 'a', '--can', 'a=histroy'], env, '"can" takes a list'],
  [['--admin', '--ttl', '2d'], env, '--ttl needs'],
  [['--admin', '--info', 'Ada'], env, '--info needs'],
])('token %j is refused in one line', async (args, settings, reason) => {
  const { code, output } = await run(['token', '--user', 'ada', ...args], settings)
  expect(code).toBe(1)
  expect(output).toMatch(/^symphony: .+\n$/)
  expect(output).toContain(reason)
})
