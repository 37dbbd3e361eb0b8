import { brokenTlsServer, freePort, INSTALL_TIMEOUT_MS, requireProgram, startRedis, tcpProxy } from '@symphony/testkit'
import { pino } from 'pino'
import { test as base, beforeAll, describe, expect } from 'vitest'
import { ServiceError, StartError } from '../../support/errors.ts'
import { bytes, listen, texts } from '../../testing/contracts/journal.ts'
import { parseAddress } from './address.ts'
import { RedisConnection } from './connection.ts'
import { openRedisJournal } from './journal.ts'

const silent = pino({ enabled: false })
beforeAll(() => requireProgram('redis-server'), INSTALL_TIMEOUT_MS)

const test = base
  .extend('redis', async ({ task: _ }, { onCleanup }) => {
    const redis = await startRedis()
    onCleanup(() => redis.stop())
    return redis
  })
  /** A journal that follows 'room' over a proxy that the test can break. */
  .extend('server', async ({ redis }, { onCleanup }) => {
    const proxy = await tcpProxy(redis.port)
    const logs = []
    const logger = pino({}, { write: (text) => logs.push(JSON.parse(text).msg) })
    const journal = await openRedisJournal(`redis://127.0.0.1:${proxy.port}`, logger)
    onCleanup(() => journal.close().then(proxy.close))
    const follower = listen(journal, 'room')
    await follower.ready
    return { journal, follower, proxy, logs }
  })

const works = (journal) =>
  journal.check('room').then(
    ({ followers }) => followers > 0,
    () => false,
  )

describe.concurrent('an outage', () => {
  test('P2: on a cut connection calls fail, nothing is sent later, and it is logged once', async ({
    server,
    expect,
  }) => {
    const { journal, follower, proxy, logs } = server
    proxy.cut()
    for (let n = 0; n < 50; n++) {
      journal.signal('room', bytes('lost'))
      await expect(journal.append('room', bytes('lost'))).rejects.toThrow(ServiceError)
    }
    const late = listen(journal, 'late')
    await expect(late.ready).rejects.toThrow(ServiceError)
    expect(follower.interruptions).toBe(0)

    proxy.restore()
    await expect.poll(() => logs).toEqual(['service is failing', 'service has recovered'])
    expect([follower.interruptions > 0, late.interruptions > 0]).toEqual([true, true])
    await journal.append('late', bytes('a'))
    await expect.poll(() => texts(late.entries)).toEqual(['a'])
    expect([await journal.read('room', null), follower.signals]).toEqual([[], []])
  })

  test('P2: followers are interrupted only once Redis has confirmed them', async ({ redis, server, expect }) => {
    const counts = []
    const interrupted = () => counts.push(server.journal.check('other'))
    await server.journal.follow('other', { interrupted }).ready
    await redis.command('ACL', 'SETUSER', 'default', '-subscribe')
    await redis.command('CLIENT', 'KILL', 'TYPE', 'pubsub')
    await expect.poll(() => redis.command('ACL', 'LOG')).toContain('subscribe')
    expect(counts).toEqual([])
    await redis.command('ACL', 'SETUSER', 'default', '+subscribe')
    await expect.poll(() => Promise.all(counts)).toEqual([{ head: null, followers: 1 }])
  })

  test('P7: on a silent connection a call meets its deadline', async ({ server, expect }) => {
    server.proxy.stall()
    await expect(server.journal.append('room', bytes('a'))).rejects.toThrow(/no answer/)
    server.proxy.restore()
    await expect.poll(() => works(server.journal)).toBe(true)
  })

  test('P2: a silent connection is replaced though nobody calls', async ({ server, expect }) => {
    server.proxy.stall()
    await expect.poll(() => server.logs).toEqual(['service is failing'])
    const connect = () => server.journal.check('room').catch((error) => error.message)
    // Without "within … ms": the socket was given up, and the call failed at once.
    await expect.poll(connect).toBe('Redis is failing: no answer')
    server.proxy.restore()
    await expect.poll(() => server.follower.interruptions).toBeGreaterThan(0)
  })

  test('P7: signals are dropped while backed up', async ({ server: { journal, follower }, expect }) => {
    for (let n = 0; n < 200; n++) journal.signal('room', new Uint8Array(60_000))
    await journal.append('room', bytes('end'))
    await expect.poll(() => follower.entries).toHaveLength(1)
    expect(follower.signals.length).toBeGreaterThan(10)
    expect(follower.signals.length).toBeLessThan(100)
  })

  test('P1: a primary that became a replica is given up, and used again once promoted', async ({
    redis,
    server,
    expect,
  }) => {
    await redis.command('REPLICAOF', '127.0.0.1', String(await freePort()))
    await expect(server.journal.append('room', bytes('a'))).rejects.toThrow(/replica/)
    await expect.poll(() => server.journal.read('room', null).catch((error) => error.message)).toMatch(/is a replica/)
    await expect.poll(() => redis.command('PUBSUB', 'CHANNELS')).toBe('')
    await redis.command('REPLICAOF', 'NO', 'ONE')
    await expect.poll(() => works(server.journal)).toBe(true)
    await expect.poll(() => server.follower.interruptions).toBeGreaterThan(0)
  })

  test('P2: Redis restarts empty', async ({ redis, server: { journal, follower }, expect, onTestFinished }) => {
    await journal.append('room', bytes('a'))
    await redis.stop()
    const next = await startRedis({ port: redis.port })
    onTestFinished(() => next.stop())
    await expect.poll(() => follower.interruptions > 0 && works(journal)).toBe(true)
    await journal.append('room', bytes('b'))
    await expect.poll(() => follower.entries.at(-1)).toMatchObject({ previous: null, payload: Buffer.from('b') })
  })

  test('is not made up: an idle connection is kept', async ({ redis, server, expect }) => {
    const pings = async () => Number(/cmdstat_ping:calls=(\d+)/.exec(await redis.command('INFO', 'commandstats'))?.[1])
    await expect.poll(pings, { interval: 500 }).toBeGreaterThanOrEqual(6)
    expect([server.logs, server.follower.interruptions]).toEqual([[], 0])
  })
})

describe('starting', () => {
  const failure = (url, timeoutMs) => RedisConnection.open(url, silent, { timeoutMs }).catch((error) => error)

  test('an unreachable Redis is one line, without the password', async () => {
    const host = `127.0.0.1:${await freePort()}`
    const error = await failure(`redis://:hunter2@${host}`, 1000)
    expect(error).toBeInstanceOf(StartError)
    expect(error.message).toBe(`cannot use Redis at ${host}: connect ECONNREFUSED ${host}`)
  })

  test('a TLS socket that fails twice is one line too', async ({ onTestFinished }) => {
    const { port, close } = await brokenTlsServer()
    onTestFinished(close)
    expect((await failure(`rediss://127.0.0.1:${port}`, 3000)).message).toMatch(/^cannot use Redis at .*self.signed/)
  })

  test('a Redis that starts late is waited for', async ({ onTestFinished }) => {
    const port = await freePort()
    const opening = openRedisJournal(`redis://127.0.0.1:${port}`, silent)
    const redis = await startRedis({ port })
    const journal = await opening
    onTestFinished(() => journal.close().then(redis.stop))
    expect(await journal.read('room', null)).toEqual([])
  })

  test('the password and the database are checked', async ({ redis }) => {
    await redis.command('CONFIG', 'SET', 'requirepass', 'p@ss/word')
    const host = `127.0.0.1:${redis.port}`
    expect((await failure(`redis://${host}`)).message).toMatch(/NOAUTH/)
    expect((await failure(`redis://:hunter2@${host}`)).message).toMatch(/^(?!.*hunter2).*WRONGPASS.*$/)
    expect((await failure(`redis://:p%40ss%2Fword@${host}/99`)).message).toMatch(/DB index/)
    const connection = await RedisConnection.open(`redis://:p%40ss%2Fword@${host}/2`, silent)
    expect(await connection.call('key', (client) => client.client('INFO'))).toContain(' db=2 ')
    await connection.close()
  })

  test.each([
    'hunter2',
    'http://:hunter2@host',
    'redis://',
    'redis://:hunter2%@host',
    'redis://host/x',
    'redis://host?a=b',
  ])('%s is refused without being quoted', (url) =>
    expect(() => parseAddress(url)).toThrow(/^the Redis URL must be(?!.*hunter2)/),
  )

  test('rediss:// asks for TLS', () => {
    expect(parseAddress('rediss://cache.test')).toMatchObject({ port: 6379, tls: { servername: 'cache.test' } })
    expect(parseAddress('rediss://[::1]:7000')).toMatchObject({ host: '::1', port: 7000, tls: {} })
    expect(parseAddress('redis://cache.test').tls).toBeUndefined()
  })
})
