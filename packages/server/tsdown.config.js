import { library, publicLibrary } from '../../scripts/library.js'

/** p-limit is only an ES module. Left to itself, the bundler would take all that `require` gives for its default export. */
const requirePLimit = {
  name: 'require-p-limit',
  resolveId: {
    order: 'pre',
    filter: { id: /^p-limit$/ },
    handler: (id, _importer, { kind }) => (kind === 'require-call' ? null : `\0${id}`),
  },
  load: (id) => (id === '\0p-limit' ? "export default require('p-limit').default" : null),
}

export default [
  {
    ...publicLibrary,
    format: 'esm',
    entry: {
      index: 'src/index.ts',
      internal: 'src/internal.ts',
      'document-worker': 'src/threads/worker.ts',
      'sqlite-worker': 'src/storage/sqlite/worker.ts',
    },
    copy: ['src/storage/redis/lua'],
  },
  // It shares the workers and the Lua files.
  {
    ...library,
    format: 'cjs',
    dts: false,
    inputOptions: (options) => ({ ...options, plugins: [requirePLimit, options.plugins] }),
  },
]
