// The room and the view are in the address. Changing them loads no page, so the connection and the undo histories stay.
import { type MouseEvent, useSyncExternalStore } from 'react'

export type View = 'board' | 'text'

const DEFAULT_ROOM = 'whiteboard'
/** Past this many deleted default rooms, visitors each get a new one. */
const MAX_DEFAULT_ROOMS = 20

export interface Route {
  room: string
  view: View
}

function subscribe(notify: () => void): () => void {
  addEventListener('popstate', notify)
  return () => removeEventListener('popstate', notify)
}

export function useRoute(): Route {
  const query = new URLSearchParams(useSyncExternalStore(subscribe, () => location.search))
  return { room: query.get('room') ?? DEFAULT_ROOM, view: query.get('view') === 'text' ? 'text' : 'board' }
}

export function linkTo(changes: Partial<Route>): string {
  const query = new URLSearchParams(location.search)
  for (const [name, value] of Object.entries(changes)) query.set(name, value)
  return `?${query}`
}

export function navigate(link: string): void {
  history.pushState(null, '', link)
  dispatchEvent(new PopStateEvent('popstate'))
}

/** A click that opens another tab is left to the browser. */
export function followLink(event: MouseEvent<HTMLAnchorElement>): void {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return
  event.preventDefault()
  if (event.currentTarget.href !== location.href) navigate(event.currentTarget.href)
}

export function newRoomName(): string {
  return `room-${crypto.getRandomValues(new Uint32Array(1))[0]?.toString(36)}`
}

/** Puts a room that the visitor did not choose into the address, which then shows how to name another. */
export function openDefaultRoom(number = 1): void {
  const room = number === 1 ? DEFAULT_ROOM : number <= MAX_DEFAULT_ROOMS ? `${DEFAULT_ROOM}-${number}` : newRoomName()
  history.replaceState({ defaultRoom: number }, '', linkTo({ room }))
  dispatchEvent(new PopStateEvent('popstate'))
}

/** Goes on to the next default room, if this is one. Everyone who opens the front page thus meets in the same. */
export function skipDefaultRoom(): void {
  if (history.state?.defaultRoom) openDefaultRoom(history.state.defaultRoom + 1)
}
