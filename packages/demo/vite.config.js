import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { defaultClientConditions, defineConfig } from 'vite'

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8')

/** Writes the service worker, with the list of this build's files. */
const serviceWorker = {
  name: 'service-worker',
  enforce: 'post',
  generateBundle(_options, bundle) {
    const assets = Object.keys(bundle).filter((name) => name.startsWith('assets/') && !name.endsWith('.map'))
    const files = JSON.stringify(['icon.svg', ...assets])
    // An asset's name changes with its content. The other two keep theirs.
    const version = createHash('sha256')
      .update(files + read('index.html') + read('public/icon.svg'))
      .digest('hex')
    const source = `const FILES = ${files}\nconst VERSION = '${version}'\n${read('src/offline/service-worker.js')}`
    this.emitFile({ type: 'asset', fileName: 'service-worker.js', source })
  },
}

export default defineConfig({
  // Relative, so that the page also works under a path behind a proxy.
  base: './',
  plugins: [serviceWorker],
  resolve: { conditions: ['symphony-source', ...defaultClientConditions], dedupe: ['yjs', 'react'] },
  build: {
    sourcemap: true,
    license: { fileName: 'licenses.md' },
    // The icons say "use client", which means nothing in a page without server components.
    rolldownOptions: { onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log) },
  },
})
