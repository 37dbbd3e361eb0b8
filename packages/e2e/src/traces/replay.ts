import { serve, until } from '@symphony/testkit'
import type { Enter, Member } from './clients.ts'
import { type History, type } from './history.ts'

const ARRIVAL_TIMEOUT_MS = 180_000

const textOf = (member: Member) => member.doc.getText('text').toString()

/** Types a history through a new server. Throws unless a second client gets its text, also after a kill (P1, P2). */
export async function replay(history: History, enter: Enter): Promise<void> {
  const server = await serve()
  const members: Member[] = []
  async function join() {
    const member = enter(server.url, 'history')
    members.push(member)
    await member.synced()
    return member
  }
  function leaveAll() {
    for (const member of members.splice(0)) member.leave()
  }

  try {
    const writer = await join()
    const reader = await join()
    await type(history, writer.doc)
    await until('the final text at a second client', () => textOf(reader) === history.endContent, ARRIVAL_TIMEOUT_MS)
    await writer.saved()

    // Killed before anyone leaves, which would bring a checkpoint; and nobody stays to send the text again.
    await server.kill('SIGKILL')
    leaveAll()
    await server.restart()
    if (textOf(await join()) !== history.endContent) throw new Error('The text differs after kill -9')
  } finally {
    leaveAll()
    await server.kill()
  }
}
