export { StartError } from './errors.ts'
export { DEFAULT_LIMITS, type Limits, type Timings } from './limits.ts'
export { type ServerOptions, type SymphonyServer, startServer } from './server.ts'
