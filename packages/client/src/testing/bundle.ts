import { fileURLToPath } from 'node:url'
import { gzipSync } from 'node:zlib'
import { build } from 'esbuild'

export const BUDGET_BYTES = 15_000

/** What an app's bundler makes of `source` for browsers. It fails on an import of a Node module. */
export async function bundle(source, resolveDir = fileURLToPath(new URL('..', import.meta.url)), format = 'esm') {
  const { outputFiles } = await build({
    stdin: { contents: source, resolveDir },
    bundle: true,
    minify: true,
    write: false,
    format,
    platform: 'browser',
    target: 'es2022',
    conditions: ['symphony-source'],
    logLevel: 'silent',
  })
  return outputFiles[0].text
}

/** Bytes, minified and gzipped: of Yjs alone, and what the whole SDK and its dependencies add to that. */
export async function bundleSizes() {
  const size = async (source) => gzipSync(await bundle(source), { level: 9 }).length
  const yjs = await size(`export * as Y from 'yjs'`)
  return { yjs, added: (await size(`export * as Y from 'yjs'; export * from './index.ts'`)) - yjs }
}
