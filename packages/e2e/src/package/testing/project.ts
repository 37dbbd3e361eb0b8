// A user's folder, outside the checkout.
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { answersOk, Child, freePort, start, tempDir } from '@symphony/testkit'
import { expect, onTestFinished } from 'vitest'
import { baseEnv } from '../../docker/testing/image.ts'

export const INSTALL_TIMEOUT_MS = 600_000
export const SECRET = 'a secret that is long enough for the tests'

export class Project {
  readonly folder = tempDir()

  constructor() {
    this.write('package.json', '{ "private": true, "type": "module" }')
  }

  path = (...parts: string[]) => join(this.folder, ...parts)
  read = (...parts: string[]) => readFileSync(this.path(...parts), 'utf8')
  write(file: string, text: string) {
    writeFileSync(this.path(file), text)
  }

  #options(env) {
    const base = baseEnv()
    return { cwd: this.folder, env: { ...base, PATH: `${this.path('node_modules/.bin')}:${base.PATH}`, ...env } }
  }

  /** Runs a program, which may be one that is installed here, and gives its output. It must succeed. */
  async run([program, ...args]: string[], env = {}) {
    const child = new Child(program, args, this.#options(env))
    expect((await child.exited).code, `${program} ${args.join(' ')}\n${child.output()}`).toBe(0)
    return child.output()
  }

  /** Runs `npm install`, which must not ask a registry for any @symphony package. */
  async install(...args: string[]) {
    const asked = []
    const registry = createServer((request, response) => {
      asked.push(request.url)
      response.writeHead(404).end()
    }).listen(0, '127.0.0.1')
    await once(registry, 'listening')
    this.write('.npmrc', `@symphony:registry=http://127.0.0.1:${registry.address().port}/`)
    try {
      await this.run(['npm', 'install', '--no-audit', '--no-fund', ...args])
    } finally {
      registry.close()
    }
    expect(asked).toEqual([])
  }

  /** Runs a server on `port` until the test ends. */
  async serve([program, ...args]: string[], port: number, env = {}) {
    const url = `http://127.0.0.1:${port}`
    const options = this.#options({ SYMPHONY_PORT: String(port), SYMPHONY_SECRET: SECRET, ...env })
    const child = await start(program, args, { ...options, ready: () => answersOk(`${url}/readyz`) })
    onTestFinished(() => child.kill())
    return { url, port, secret: SECRET, child }
  }

  dev = async () => this.serve(['symphony', 'dev'], await freePort())
}
