import { decodeRoomName } from '@symphony/protocol'

export const ROOMS_PATH = '/rooms/'

/** The room that a path under `ROOMS_PATH` names. */
export function roomAt(path: string): string {
  return decodeRoomName(path.slice(ROOMS_PATH.length))
}
