export { SymphonyError, type SymphonyErrorCode } from './error.ts'
export { Symphony, type SymphonyOptions } from './symphony.ts'
export type { TokenOptions } from './token.ts'
export type {
  Json,
  JsonOptions,
  PageOptions,
  PresentUser,
  RoomInfo,
  RoomListOptions,
  RoomPage,
  RoomSummary,
  StoredRoom,
  Version,
  VersionPage,
} from './types.ts'
export { verifyWebhook, type WebhookEvent, type WebhookHeaders } from './webhook.ts'
