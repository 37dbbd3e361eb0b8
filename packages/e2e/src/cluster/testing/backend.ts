// What an app's backend does, over plain HTTP, so that tests see statuses as they are.
import { sign } from '../../testing/tokens.ts'

export const WITH_TOKENS = { servers: 2, env: { SYMPHONY_AUTH: 'on' } }

export function backendOf({ secret }: { secret: string }) {
  const token = (user: string, claims: object = { rooms: { '*': 'write' } }) =>
    sign({ sub: user, rooms: undefined, ...claims }, { secret })

  async function call({ httpUrl }: { httpUrl: string }, method: string, path: string, content?: object) {
    const isUpdate = content instanceof Uint8Array
    const response = await fetch(`${httpUrl}/api${path}`, {
      method,
      headers: {
        authorization: `Bearer ${token('backend', { admin: true })}`,
        'content-type': isUpdate ? 'application/octet-stream' : 'application/json',
      },
      body: isUpdate ? Buffer.from(content) : JSON.stringify(content),
    })
    const text = await response.text()
    return { status: response.status, body: text === '' ? null : JSON.parse(text) }
  }

  /** Gives the body, and throws unless it succeeds. */
  async function ask(...request: Parameters<typeof call>) {
    const { status, body } = await call(...request)
    if (status >= 300) throw new Error(`${request[1]} ${request[2]} answered ${status}: ${JSON.stringify(body)}`)
    return body
  }

  return { token, call, ask }
}
