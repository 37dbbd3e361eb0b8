import { sdkBehaviour } from './behaviour.ts'

sdkBehaviour({ clientOptions: { transport: 'http' } })
