import { SymphonyClient } from '@symphony/client'
import { until } from '@symphony/testkit'
import WebSocket from 'ws'
import type * as Y from 'yjs'
import { RawClient, roomUrl } from '../testing/raw-client.ts'
import { stockProvider } from '../testing/stock-client.ts'

export interface Member {
  doc: Y.Doc
  synced(): Promise<unknown>
  /** Resolves once this member's edits, which must have reached the server, are stored. */
  saved(): Promise<void>
  leave(): void
}

export type Enter = (url: string, room: string) => Member

const stock: Enter = (url, room) => {
  const provider = stockProvider(url, room)
  return {
    doc: provider.doc,
    synced: () => until('the provider to sync', () => provider.synced),
    // The provider gets no reports. One for an empty update vouches for all that the room holds.
    async saved() {
      const witness = await RawClient.open(roomUrl(url, room))
      witness.send({ type: 'update', update: Uint8Array.of(0, 0) })
      await witness.saved().finally(() => witness.close())
    },
    leave: () => provider.doc.destroy(),
  }
}

const sdk: Enter = (url, name) => {
  const client = new SymphonyClient(url, { WebSocket: WebSocket as never })
  const room = client.enter(name)
  return {
    doc: room.doc,
    synced: () => until('the SDK to connect', () => room.status === 'connected').then(() => room.synced()),
    saved: () => until('the SDK to save', () => room.saveStatus === 'saved').then(() => room.saved()),
    leave: () => client.leave(name),
  }
}

export const CLIENTS: Record<string, Enter> = { 'y-websocket': stock, SDK: sdk }
