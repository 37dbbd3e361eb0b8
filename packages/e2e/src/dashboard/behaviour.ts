// What the dashboard does wherever it runs.
import { SymphonyClient } from '@symphony/client'
import type { Symphony } from '@symphony/node'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { roomPath, type Viewer } from './viewer.ts'

export interface Site {
  backend: Symphony
  socketUrl: string
  /** At this page, by default the overview, and logged in if need be. */
  view(path?: string): Promise<Viewer>
}

export async function enter({ backend, socketUrl }: Site, name: string, user = 'Ada') {
  const token = await backend.token({ user: 'u1', rooms: { '*': 'write' }, info: { name: user } })
  const client = new SymphonyClient(socketUrl, { WebSocket, token })
  const leave = () => client.leave(name)
  onTestFinished(leave)
  const room = client.enter(name, { presence: { tool: 'pen' } })
  await room.synced()
  return { room, leave }
}

export function dashboardBehaviour(site: () => Site) {
  test('a join, an edit and a leave show without a reload, and the viewer is no user', async () => {
    const { page, panel, figure, text } = await site().view()
    await expect.poll(figure('Connections')).toBe('0')
    const { room, leave } = await enter(site(), 'team/plan')
    await expect.poll(figure('Connections')).toBe('1')
    await expect.poll(figure('Active rooms')).toBe('1')

    await panel('Active now').getByRole('link', { name: 'team/plan' }).click()
    await expect.poll(text('Here now')).toMatch(/Ada.*tool: "pen"/s)
    await expect.poll(text('Server')).toContain('1 connection')
    await expect.poll(text('Document')).toContain('The document is empty')
    room.newMap('tasks').set('first', 'write')
    room.updatePresence({ tool: 'eraser' })
    await expect.poll(text('Document')).toContain('first: "write"')
    await expect.poll(text('Here now')).toContain('tool: "eraser"')
    expect(room.getOthers()).toEqual([])
    expect(await figure('Connections')()).toBe('1')

    leave()
    await expect.poll(text('Here now')).toContain('Nobody is here')
    await expect.poll(figure('Connections')).toBe('0')
    await page.goBack()
    await expect.poll(text('Active now')).toContain('Nobody is connected')
  })

  test('a version is kept, viewed and restored, which reaches a live client', async () => {
    const { room } = await enter(site(), 'versions')
    const notes = room.newMap('notes')
    notes.set('title', 'first')
    await room.saved()
    const { page, button, confirm, text } = await site().view(roomPath('versions'))
    await page.getByLabel('Version name').fill('Draft')
    await button('Keep').click()
    await button('View Draft').waitFor()
    notes.set('title', 'second')
    await expect.poll(text('Document')).toContain('"second"')

    await button('View Draft').click()
    await expect.poll(text('Document')).toMatch(/Viewing Draft.*"first"/s)
    expect(notes.get('title')).toBe('second')
    await button('Restore Draft').click()
    await confirm('Restore')
    await expect.poll(() => notes.get('title')).toBe('first')
    await expect.poll(text('Document')).toMatch(/^(?!.*Viewing).*"first"/s)
    await expect.poll(() => button(/^View /).count()).toBe(2)
  })

  test('markup in a room’s name, a user’s, presence, content and a version’s stays text', async () => {
    const markup = '<img id=injected src=x> 100% &amp; #?'
    const { room } = await enter(site(), markup, markup)
    room.updatePresence({ [markup]: markup })
    room.newMap(markup).set(markup, markup)
    await room.saved()
    await site().backend.createVersion(markup, { name: markup })
    const { page, go, text } = await site().view()
    await expect.poll(text('Active now')).toContain(markup)
    await go('rooms')
    await page.getByRole('link', { name: markup }).click()
    for (const panel of ['Document', 'Here now']) await expect.poll(text(panel)).toContain(`${markup}: "${markup}"`)
    await expect.poll(text('Versions')).toContain(markup)
    expect(await page.locator('h1').innerText()).toBe(markup)
    expect(await page.locator('#injected').count()).toBe(0)
  })

  test('looking at a room does not create it, deleting one asks first, and it can be created again', async () => {
    const { backend } = site()
    const { page, go, button, confirm, names } = await site().view(roomPath('doomed'))
    await page.getByText('There is no room of this name').waitFor()
    await expect(backend.getRoom('doomed')).rejects.toMatchObject({ code: 'room_not_found' })

    await backend.edit('doomed', (doc) => doc.getText('body').insert(0, 'here'))
    await button('Delete').click()
    await confirm('Cancel')
    expect(await backend.getJson('doomed')).toEqual({ body: 'here' })
    await button('Delete').click()
    await confirm('Delete room')
    await page.getByRole('heading', { name: 'Rooms' }).waitFor()
    await expect(backend.getRoom('doomed')).rejects.toMatchObject({ code: 'room_deleted' })
    await page.getByText(/ of \d+$|No rooms yet/).waitFor()
    await expect.poll(names).not.toContain('doomed')
    await page.goBack()
    await page.getByText('This room was deleted').waitFor()

    await go('rooms?search=doomed')
    await page.getByRole('link', { name: 'open it by its whole name' }).click()
    await button('Create again').click()
    await confirm('Create room')
    await page.getByText('The document is empty').waitFor()
    const { room } = await enter(site(), 'doomed')
    room.doc.getText('body').insert(0, 'afresh')
    await page.getByText('afresh').waitFor()
    expect(await backend.getJson('doomed')).toEqual({ body: 'afresh' })
  })

  test('a room with people and no edit is listed, stays unstored, and can be deleted', async () => {
    const { backend } = site()
    const { room } = await enter(site(), 'Écoute')
    const { page, button, confirm } = await site().view('rooms?search=éCOUTE')
    await page
      .getByRole('row', { name: /Écoute 1 no edit yet/ })
      .getByRole('link')
      .click()
    await page.getByText('No edit yet, so nothing is stored').waitFor()
    for (const name of ['Keep', 'Compact', 'Download JSON', 'Download Yjs'])
      expect(await button(name).isDisabled()).toBe(true)
    await expect(backend.getRoom('Écoute')).rejects.toMatchObject({ code: 'room_not_found' })

    await button('Delete').click()
    await confirm('Delete room')
    await page.getByRole('heading', { name: 'Rooms' }).waitFor()
    await expect(backend.getRoom('Écoute')).rejects.toMatchObject({ code: 'room_deleted' })
    await expect.poll(() => room.status).toBe('closed')
  })

  test("a room's settings show as text", async () => {
    const { backend } = site()
    await backend.createRoom('signed')
    await backend.updateRoom('signed', { locked: true, metadata: { '<b>title</b>': '<img src=x>', pages: 3 } })
    const { text } = await site().view(roomPath('signed'))
    await expect.poll(text('Settings')).toMatch(/Locked.*<b>title<\/b>\s+<img src=x>.*pages\s+3/s)
    await backend.updateRoom('signed', { locked: false, keepDeleted: true })
    await expect.poll(text('Settings')).toMatch(/^Settings\s*Keeps deleted content/)
  })

  test('compacting a room frees its history, and keeps its content and versions', async () => {
    const { backend } = site()
    await backend.edit('worn', (doc) => {
      for (let moves = 0; moves < 2000; moves++) doc.getMap('shape').set(moves % 2 ? 'x' : 'y', moves)
    })
    await backend.createVersion('worn', { name: 'Before' })
    const before = await backend.getRoom('worn')
    const { page, button, confirm, text } = await site().view(roomPath('worn'))
    await button('Compact').click()
    await confirm('Cancel')
    expect((await backend.getRoom('worn')).generation).toBe(before.generation)
    await button('Compact').click()
    await confirm('Compact room')
    await page.getByText(/The room was compacted to \d+ B\./).waitFor()
    expect((await backend.getRoom('worn')).sizeBytes).toBeLessThan(before.sizeBytes / 100)
    await expect.poll(text('Document')).toContain('x: 1999')
    await button('View Before').waitFor()
  })
}
