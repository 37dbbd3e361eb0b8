import { expect, test } from 'vitest'
import { MAX_PENDING_REMOVALS, RegistrationWriter } from './registration-writer.ts'

test('P7: rooms that come and go during an outage leave bounded work, and no held room is forgotten', async () => {
  let endOutage: () => void
  const outage = new Promise<void>((resolve) => {
    endOutage = resolve
  })
  const written = []
  const registrations = new RegistrationWriter(async (room, held) => {
    await outage
    written.push({ room, held })
  })
  for (let room = 0; room < 3 * MAX_PENDING_REMOVALS; room++) {
    registrations.add(`${room}`)
    registrations.remove(`${room}`)
  }
  registrations.add('kept')
  endOutage()
  await registrations.settled()
  expect(written).toHaveLength(MAX_PENDING_REMOVALS + 1)
  expect(written.filter(({ held }) => held)).toEqual([{ room: 'kept', held: true }])
})

test('a room that is left while its registration is being written is removed afterwards', async () => {
  const steps = []
  const registrations = new RegistrationWriter(async (room, held) => {
    steps.push(`begin ${held}`)
    if (held) registrations.remove(room)
    await new Promise(setImmediate)
    steps.push(`end ${held}`)
  })
  registrations.add('room')
  await registrations.settled()
  expect(steps).toEqual(['begin true', 'end true', 'begin false', 'end false'])
})
