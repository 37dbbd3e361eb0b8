// The AWS stack's templates, held against the programs that they start.
import {
  callDynamoDb,
  INSTALL_TIMEOUT_MS,
  requireProgram,
  SERVER_ACTIONS,
  type Service,
  until,
} from '@symphony/testkit'
import { beforeAll, expect, test } from 'vitest'
import { synthesize, VARIANTS } from '../../../../infra/src/testing/variants.ts'
import { backendOf } from '../cluster/testing/backend.ts'
import { textOf, write } from '../cluster/testing/stage.ts'
import { join } from '../testing/harness.ts'
import { sharedMoto, testCluster } from '../testing/services.ts'
import { deploy } from './testing/deployment.ts'
import { Template } from './testing/template.ts'

const NAMES = Object.keys(VARIANTS)

let moto: Service
beforeAll(async () => {
  for (const program of ['redis-server', 'postgres'] as const) await requireProgram(program)
  moto = await sharedMoto()
}, INSTALL_TIMEOUT_MS)

/** What a task's role allows, in the words of `SERVER_ACTIONS`. A resource that is not the stack's own store shows. */
function allowedTo(template: Template, command: string) {
  const named = (action: string, resource: string) =>
    `${action} ${resource}`.replace(action.startsWith('s3:') ? / bucket$|(?<= )bucket\// : / table$/, '')
  const grants = template.grants(template.task(command).roleId)
  return new Set(grants.flatMap(({ action, resources }) => resources.map((resource) => named(action, resource))))
}

/** Logs in as a browser does through CloudFront: from an https origin that the request's Host does not show. */
async function logIn({ httpUrl }: { httpUrl: string }, token: string) {
  const response = await fetch(`${httpUrl}/dashboard/api/session`, {
    method: 'POST',
    headers: { origin: 'https://edge.example', 'sec-fetch-site': 'same-origin', 'content-type': 'application/json' },
    body: JSON.stringify({ token }),
  })
  const [cookie] = response.headers.getSetCookie()
  expect(cookie).toContain('; Secure')
  const headers = { cookie: cookie.split(';')[0] }
  return async (path: string) => (await fetch(`${httpUrl}/dashboard/api/${path}`, { headers })).json()
}

/** These two are replaced by loopback ports, so running the tasks cannot show them to be wrong. */
function expectWaysToExist(template: Template, internalPort: string, { protocol, port }: URL) {
  const betweenServers = template.one(
    'AWS::EC2::SecurityGroupIngress',
    (rule) => String(rule.FromPort) === internalPort,
  )
  expect(betweenServers.SourceSecurityGroupId).toEqual(betweenServers.GroupId)
  const forwards = ({ DefaultActions }) => DefaultActions[0].Type === 'forward'
  const listener = template.one('AWS::ElasticLoadBalancingV2::Listener', forwards)
  expect(`${listener.Protocol.toLowerCase()}:`).toBe(protocol)
  expect(listener.Port).toBe(Number(port || (protocol === 'https:' ? 443 : 80)))
}

function expectAlarmsToRead(template: Template, line) {
  const [{ Namespace, Metrics }] = line._aws.CloudWatchMetrics
  const watched = template
    .all('AWS::CloudWatch::Alarm')
    .flatMap((alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? alarm)
    .filter((metric) => !template.text(metric.Namespace).startsWith('AWS/'))
  expect(watched.map(({ MetricName }) => MetricName)).toEqual(
    expect.arrayContaining(['CheckpointFailures', 'SavedP99']),
  )
  for (const metric of watched) {
    expect(template.text(metric.Namespace)).toBe(Namespace)
    expect(metric.Dimensions ?? []).toEqual([])
    expect(Metrics).toContainEqual({ Name: metric.MetricName, Unit: metric.Unit ?? expect.any(String) })
  }
}

test.each(NAMES)('%s: its tasks serve a room and the dashboard, with just what its roles allow', async (name) => {
  const template = new Template(synthesize(name))
  const { run, calls, metadata } = await deploy(template, moto)
  const [a, b] = await Promise.all([run('serve'), run('serve')])
  const dashboard = await run('dashboard', { syncUrl: b.httpUrl })
  expectWaysToExist(template, a.env.SYMPHONY_INTERNAL_PORT, new URL(dashboard.env.SYMPHONY_URL))
  expect(metadata.requests).toBe(2)
  const { token, ask } = backendOf({ secret: a.env.SYMPHONY_SECRET })
  expect((await fetch(`${a.httpUrl}/api/rooms`)).status).toBe(401)

  const ada = await join(a, 'plan', { token: token('ada') })
  await write(ada, 'one')
  // Only then does the second server look for the first, which takes calls of its own.
  const rows = () => callDynamoDb(moto, 'Scan', { TableName: a.env.SYMPHONY_DYNAMODB_TABLE })
  await expect.poll(rows).toContain('plan')
  const bo = await join(b, 'plan', { token: token('bo') })
  await write(bo, ', two')
  await expect.poll(textOf(ada)).toBe('one, two')

  const view = await logIn(dashboard, token('admin', { admin: true }))
  await expect.poll(() => view('room?name=plan')).toMatchObject({ connections: 2 })
  expect(await view('sync/rooms/plan/json')).toEqual({ text: 'one, two' })

  // The rarer calls: a version's deletion, and the expiry that a third revocation sets on the first.
  const { id } = await ask(a, 'POST', '/rooms/plan/versions', { name: 'Draft' })
  expect(await ask(b, 'GET', `/rooms/plan/versions/${id}/json`)).toEqual({ text: 'one, two' })
  await ask(b, 'DELETE', `/rooms/plan/versions/${id}`)
  for (const user of ['cy', 'di', 'ed']) await ask(a, 'POST', '/revocations', { user })
  expect((await ask(a, 'GET', '/rooms?source=store')).rooms).toEqual([{ id: 'plan' }])

  await Promise.all([ada.close(), bo.close()])
  for (const { child, env } of [dashboard, a, b]) {
    expect(await child.kill('SIGTERM')).toEqual({ code: 0, signal: null })
    for (const [name, value] of Object.entries(env)) {
      if (/SECRET|PASSWORD/.test(name)) expect(child.output()).not.toContain(value)
    }
  }
  expectAlarmsToRead(
    template,
    a.logged().find((line) => line.Edits > 0),
  )

  expect(calls).toEqual(new Set(SERVER_ACTIONS))
  expect(allowedTo(template, 'serve')).toEqual(calls)
  expect(allowedTo(template, 'dashboard')).toEqual(new Set())
})

test('a task talks to no store whose certificate it cannot verify', async () => {
  const { launch, run, certificates } = await deploy(new Template(synthesize(NAMES[0])), moto)
  const withoutRedis = await launch('serve', { trusted: [certificates.postgres] })
  const withoutPostgres = await run('serve', { trusted: [certificates.redis] })
  const { call } = backendOf({ secret: withoutPostgres.env.SYMPHONY_SECRET })
  expect((await call(withoutPostgres, 'GET', '/rooms')).status).toBe(503)
  const complaint = await until('a complaint', () =>
    withoutPostgres.logged().find((line) => line.service === 'Postgres'),
  )
  expect(JSON.stringify(complaint)).toMatch(/self.signed certificate/)
  expect((await withoutRedis.child.exited).code).toBe(1)
  expect(withoutRedis.child.output()).toMatch(/Redis.*self.signed certificate/)
})

test("any test's cluster fails to stop after a call that the role does not allow", async () => {
  const cluster = await testCluster({
    servers: 1,
    async route(direct) {
      await callDynamoDb(direct.dynamodb, 'ListTables', {})
      return direct
    },
  })
  await expect(cluster.stop()).rejects.toThrow(/does not allow dynamodb:ListTables$/)
})
