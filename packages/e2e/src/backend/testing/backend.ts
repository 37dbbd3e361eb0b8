import { Symphony } from '@symphony/node'
import { symphony } from '@symphony/testkit'
import { onTestFinished } from 'vitest'
import { testServer } from '../../testing/harness.ts'
import { SECRET } from '../../testing/tokens.ts'

/** A server that checks tokens, its backend, and the settings that lead a command to it. */
export async function guardedServer(settings: NodeJS.ProcessEnv = {}) {
  const server = await testServer({ env: { SYMPHONY_AUTH: 'on', SYMPHONY_SECRET: SECRET, ...settings } })
  const backend = new Symphony({ url: server.url, secret: SECRET })
  return { server, backend, env: { SYMPHONY_URL: server.url, SYMPHONY_SECRET: SECRET } }
}

/** Runs the command to its end. */
export async function run(args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = symphony(args, env)
  onTestFinished(async () => void (await child.kill()))
  const { code } = await child.exited
  return { code, output: child.output() }
}

export async function all<Item>(items: AsyncIterable<Item>) {
  const list: Item[] = []
  for await (const item of items) list.push(item)
  return list
}

export const write = (backend: Symphony, room: string, text: string) =>
  backend.edit(room, (doc) => doc.getText('text').insert(doc.getText('text').length, text))
