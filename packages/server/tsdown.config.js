import { library } from '../../scripts/library.js'

export default {
  ...library,
  entry: { index: 'src/index.ts', internal: 'src/internal.ts', 'sqlite-worker': 'src/embedded/worker.ts' },
  copy: ['src/cluster/redis/lua'],
}
