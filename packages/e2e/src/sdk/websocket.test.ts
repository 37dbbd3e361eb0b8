import { WebSocket } from 'ws'
import { sdkBehaviour } from './behaviour.ts'

sdkBehaviour({ clientOptions: { transport: 'websocket', WebSocket } })
