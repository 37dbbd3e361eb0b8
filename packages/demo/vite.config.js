import { defaultClientConditions, defineConfig } from 'vite'

export default defineConfig({
  // Relative, so that the page also works under a path behind a proxy.
  base: './',
  resolve: { conditions: ['symphony-source', ...defaultClientConditions], dedupe: ['yjs'] },
  build: {
    license: { fileName: 'licenses.md' },
    // The icons say "use client", which means nothing in a page without server components.
    rolldownOptions: { onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log) },
  },
})
