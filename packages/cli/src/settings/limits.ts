import type { Limits } from '@symphony/server'
import type { LimitSettings } from './table.ts'

export function limitsFrom(settings: LimitSettings): Partial<Limits> {
  return {
    documentBytes: settings.maxDocumentBytes,
    messageBytes: settings.maxMessageBytes ?? 2 * settings.maxDocumentBytes,
    presenceBytes: settings.maxPresenceBytes,
    nesting: settings.maxNesting,
    roomConnections: settings.maxRoomConnections,
    serverConnections: settings.maxConnections,
    unsentBytes: settings.maxUnsentBytes,
    eventsPerSecond: settings.maxEventsPerSecond,
  }
}
