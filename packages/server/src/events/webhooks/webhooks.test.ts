import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { pino } from 'pino'
import { Webhook } from 'standardwebhooks'
import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '../../support/clock.ts'
import { StartError } from '../../support/errors.ts'
import { VirtualClock } from '../../testing/virtual-clock.ts'
import { checkWebhook, DEADLINE_MS, Sender } from './sender.ts'
import { startWebhooks } from './webhooks.ts'

const secret = `whsec_${Buffer.alloc(32, 'key').toString('base64')}`
const SOON = { timeout: 10_000 }
const MESSAGE = { id: 'msg_1', type: 'room.updated', room: 'room', at: 0 }

/** A real receiver, which verifies each request as an app would. */
async function receiver(answer = (response) => response.end()) {
  const received = []
  const server = createServer(async (request, response) => {
    const { url, headers } = request
    received.push({
      url,
      headers,
      id: headers['webhook-id'],
      body: new Webhook(secret).verify(await text(request), headers),
    })
    answer(response, received.length)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { received, url: `http://app:private@127.0.0.1:${server.address().port}/hook?key=private` }
}

function start(url, clock = systemClock) {
  const [events, logs] = [new EventEmitter(), []]
  const logger = pino({ base: null }, { write: (line) => logs.push(JSON.parse(line)) })
  const webhooks = startWebhooks({ clock, events }, { url, secret }, logger)
  return { events, logs, webhooks }
}

function sender(url, clock = systemClock) {
  const opened = new Sender(clock, { url, secret })
  onTestFinished(() => opened.close())
  return opened
}

const heldClock = () => Object.assign(new VirtualClock(), { date: Date.now })

test('checkpoints and deletions arrive signed, even if the server stops at once', async () => {
  const { url, received } = await receiver()
  const { events, logs, webhooks } = start(url, heldClock())
  const room = '日本/"a"%2F😀'
  events.emit('deleted', room, 1)
  events.emit('checkpointed', { room })
  await webhooks.stop()
  const at = expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/)
  expect(received.map(({ body }) => body)).toEqual(['room.deleted', 'room.updated'].map((type) => ({ type, room, at })))
  expect(received[0].id).not.toBe(received[1].id)
  expect(received[0]).toMatchObject({
    url: '/hook?key=private',
    headers: { authorization: `Basic ${btoa('app:private')}` },
  })
  expect([logs, events.eventNames()]).toEqual([[], []])
})

test('a failure is retried under the same id, no redirect is followed, and the outage is one log line', async () => {
  const { url, received } = await receiver((response, count) => {
    if (count === 1) response.destroy()
    else response.writeHead(count === 2 ? 307 : 204, { location: '/elsewhere' }).end()
  })
  const { events, logs, webhooks } = start(url)
  events.emit('checkpointed', { room: 'room' })
  await expect.poll(() => received.length, SOON).toBe(3)
  await webhooks.stop()
  expect(new Set(received.map(({ url, id, body }) => `${url} ${id} ${body.at}`)).size).toBe(1)
  expect(logs.filter(({ level }) => level > 30)).toMatchObject([{ service: 'webhook receiver', reason: 'ECONNRESET' }])
  expect(JSON.stringify(logs)).not.toContain('private')
})

test('P7: a request has a deadline', async () => {
  const [{ url, received }, clock] = [await receiver(() => {}), heldClock()]
  const outcome = expect(sender(url, clock).send(MESSAGE)).rejects.toThrow('no answer within')
  await expect.poll(() => received.length, SOON).toBe(1)
  await Promise.all([clock.advance(DEADLINE_MS), outcome])
})

test('P7: an answer that never ends is cut off, and its status counts', async () => {
  const { url } = await receiver((response) => response.write(Buffer.alloc(2 ** 20)))
  await expect(sender(url, heldClock()).send(MESSAGE)).resolves.toBeUndefined()
})

test('P7: a silent receiver delays a shutdown by 2 s, and leaves no connection or timer', async () => {
  let closed = 0
  const [{ url, received }, clock] = [await receiver((response) => response.on('close', () => closed++)), heldClock()]
  const { events, logs, webhooks } = start(url, clock)
  for (let room = 0; room < 20; room++) events.emit('checkpointed', { room: `room ${room}` })
  await expect.poll(() => received.length, SOON).toBe(8)
  await Promise.all([webhooks.stop(), clock.advance(2000)])
  await expect.poll(() => [closed, clock.pending], SOON).toEqual([8, 0])
  expect(logs).toMatchObject([{ count: 20 }])
})

test.each([
  ['URL', { url: 'private' }],
  ['URL', { url: 'ftp://127.0.0.1/private' }],
  ['URL', { url: 'http://app:private%@127.0.0.1/' }],
  ['secret', { secret: 'whsec_private0' }],
  ['secret', { secret: 'private words that are long but not base64' }],
  ['secret', { secret: `whsec_${'private'.repeat(7)}` }],
])('a bad %s stops the start with one line that does not quote it', (name, bad) => {
  const check = () => checkWebhook({ url: 'https://127.0.0.1/private', secret, ...bad })
  expect(check).toThrow(StartError)
  expect(check).toThrow(new RegExp(`^the webhook ${name} must(?!.*private).*$`))
})
