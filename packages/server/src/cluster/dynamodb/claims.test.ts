import { expect, test } from 'vitest'
import { Claims, MAX_PENDING_REMOVALS } from './claims.ts'

test('P7: rooms that come and go during an outage leave bounded work, and no held room is forgotten', async () => {
  let endOutage: () => void
  const outage = new Promise<void>((resolve) => {
    endOutage = resolve
  })
  const written = []
  const claims = new Claims(async (room, held) => {
    await outage
    written.push({ room, held })
  })
  for (let room = 0; room < 3 * MAX_PENDING_REMOVALS; room++) {
    claims.add(`${room}`)
    claims.remove(`${room}`)
  }
  claims.add('kept')
  endOutage()
  await claims.settled()
  expect(written).toHaveLength(MAX_PENDING_REMOVALS + 1)
  expect(written.filter(({ held }) => held)).toEqual([{ room: 'kept', held: true }])
})

test('a room that is left while its claim is being written is removed afterwards', async () => {
  const steps = []
  const claims = new Claims(async (room, held) => {
    steps.push(`begin ${held}`)
    if (held) claims.remove(room)
    await new Promise(setImmediate)
    steps.push(`end ${held}`)
  })
  claims.add('room')
  await claims.settled()
  expect(steps).toEqual(['begin true', 'end true', 'begin false', 'end false'])
})
