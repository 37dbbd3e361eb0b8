import { library } from '../scripts/library.js'

// Vite cleans `dist/ui` itself.
export default { ...library, clean: ['dist/index.*'], dts: false }
