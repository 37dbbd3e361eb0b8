import { library } from '../scripts/library.js'

export default { ...library, entry: ['src/index.ts', 'src/worker.ts'], dts: false }
