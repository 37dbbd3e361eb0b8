import { once } from 'node:events'
import { createServer } from 'node:http'
import { fileURLToPath } from 'node:url'
import { bundle } from '../../../client/src/testing/bundle.ts'

/** Source as a script for a page, with this package's dependencies. */
export const scriptOf = (source) => bundle(source, fileURLToPath(new URL('.', import.meta.url)), 'iife')

/** Serves a page that has nothing but this script. */
export async function serveScript(source) {
  const script = await scriptOf(source)
  const site = createServer((request, response) => {
    const isScript = request.url === '/app.js'
    response.writeHead(200, { 'content-type': isScript ? 'text/javascript' : 'text/html' })
    response.end(isScript ? script : '<script src="/app.js"></script>')
  })
  await once(site.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${site.address().port}`, close: () => void site.close() }
}
