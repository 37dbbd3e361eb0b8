import { defaultClientConditions, defineConfig } from 'vite'

export default defineConfig({
  base: '/dashboard/',
  resolve: { conditions: ['symphony-source', ...defaultClientConditions] },
  build: {
    outDir: 'dist/ui',
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    sourcemap: true,
    license: { fileName: 'licenses.md' },
    // The icons' "use client" is for server components, of which there are none.
    rolldownOptions: { onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log) },
  },
})
