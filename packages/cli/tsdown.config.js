import { library } from '../../scripts/library.js'

export default { ...library, entry: ['src/main.ts'], dts: false }
