import { existsSync } from 'node:fs'
import { connect } from 'node:net'
import { expect, test } from 'vitest'
import { Child, start } from './child.ts'
import { freePort } from './ports.ts'

const isListening = (port: number) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1').on('error', () => resolve(false))
    socket.on('connect', () => resolve(Boolean(socket.destroy())))
  })

test('a program that ends before it is ready, or is missing, is reported with its output', async () => {
  const ready = () => false
  await expect(start('sh', ['-c', 'echo $((6 * 7)) >&2'], { ready })).rejects.toThrow('42')
  await expect(start('./no-such-program', [], { ready })).rejects.toThrow('ENOENT')
})

test('only the latest output is kept', async () => {
  const child = new Child(process.execPath, ['-p', '"x".repeat(1e6) + "end"'])
  await child.exited
  expect(child.output().length).toBeLessThan(300_000)
  expect(child.output().slice(-4)).toBe('end\n')
})

test('a process that is killed outright leaves neither its children nor its folders', async () => {
  const port = await freePort()
  const script = `
    const { Child, tempDir } = await import(${JSON.stringify(new URL('index.ts', import.meta.url))})
    console.log('folder', tempDir())
    new Child(process.execPath, ['-e', 'net.createServer().listen(${port}, "127.0.0.1")'])`
  const parent = await start(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], {
    ready: async () => (await isListening(port)) === true,
  })
  const folder = /folder (.+)/.exec(parent.output())?.[1] as string
  expect(existsSync(folder)).toBe(true)

  await parent.kill('SIGKILL')
  await expect.poll(async () => [await isListening(port), existsSync(folder)]).toEqual([false, false])
})
