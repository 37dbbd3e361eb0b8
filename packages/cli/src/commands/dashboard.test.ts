import { freePort, serve, symphony } from '@symphony/testkit'
import { expect, onTestFinished, test } from 'vitest'

async function settings() {
  const nowhere = `127.0.0.1:${await freePort()}`
  return {
    SYMPHONY_SECRET: 's'.repeat(32),
    SYMPHONY_POSTGRES_URL: `postgres://${nowhere}/symphony`,
    SYMPHONY_URL: `ws://${nowhere}`,
  }
}

test.each([
  [{ SYMPHONY_SECRET: '' }, 'SYMPHONY_SECRET'],
  [{ SYMPHONY_POSTGRES_URL: '' }, 'SYMPHONY_POSTGRES_URL'],
  [{ SYMPHONY_URL: '' }, "not the dashboard's own"],
])('dashboard does not start with %j', async (change, message) => {
  const command = symphony(['dashboard'], { ...(await settings()), ...change })
  expect((await command.exited).code).toBe(1)
  expect(command.output()).toContain(message)
})

test('dashboard starts before Postgres and the sync servers, keeps its port, and stops on SIGTERM', async () => {
  const env = await settings()
  const dashboard = await serve({ command: 'dashboard', env })
  onTestFinished(async () => void (await dashboard.kill()))
  expect((await fetch(dashboard.httpUrl)).url).toBe(`${dashboard.httpUrl}/dashboard/`)
  const second = symphony(['dashboard', '--port', String(dashboard.port)], env)
  expect((await second.exited).code).toBe(1)
  expect(second.output()).toMatch(/^symphony: .*already in use/)
  expect((await dashboard.kill('SIGTERM')).code).toBe(0)
})

test('dev mounts the dashboard with no login, and prints its address', async () => {
  const dev = await serve({ command: 'dev' })
  onTestFinished(async () => void (await dev.kill()))
  await expect.poll(dev.output).toContain(`${dev.httpUrl}/dashboard/`)
  const get = async (path) => (await fetch(`${dev.httpUrl}/dashboard/api/${path}`)).json()
  expect(await get('rooms')).toEqual({ rooms: [], total: 0 })
  expect(await get('sync/rooms/plan/json')).toMatchObject({ code: 'room_not_found' })
  const stream = await fetch(`${dev.httpUrl}/dashboard/api/stream`)
  expect((await dev.kill('SIGTERM')).code).toBe(0)
  await expect(stream.text()).rejects.toThrow()
})
