export { StartError } from './errors.ts'
export { DEFAULT_LIMITS, type Limits, type Timings } from './limits.ts'
export type { ClusterOptions, ServerOptions } from './options.ts'
export { type SymphonyServer, startServer } from './server.ts'
