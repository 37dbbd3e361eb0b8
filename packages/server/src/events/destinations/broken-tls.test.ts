import { brokenTlsServer } from '@symphony/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { systemClock } from '../../support/clock.ts'
import { quiet } from '../../testing/local-services.ts'
import { amqpDestination } from './amqp.ts'
import { redisStreamDestination } from './redis-stream.ts'

test.each([
  ['RabbitMQ', (host) => amqpDestination(systemClock, `amqps://${host}`, 'events', quiet)],
  ['Redis', (host) => redisStreamDestination(systemClock, `rediss://${host}`, 'events')],
])('a TLS socket to %s that fails twice fails the event, and nothing else', async (_, open) => {
  const { port, close } = await brokenTlsServer()
  const destination = open(`127.0.0.1:${port}`)
  onTestFinished(close)
  onTestFinished(() => destination.close())
  await expect(destination.send({ id: '1', type: 'room.created', body: '{}' })).rejects.toThrow(/self.signed|closed/)
})
