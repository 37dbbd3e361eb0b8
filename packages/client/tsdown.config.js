import { publicLibrary } from '../../scripts/library.js'

export default { ...publicLibrary, platform: 'neutral' }
