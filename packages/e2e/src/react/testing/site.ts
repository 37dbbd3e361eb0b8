import { fileURLToPath } from 'node:url'
import { freePort, tempDir } from '@symphony/testkit'
import react from '@vitejs/plugin-react'
import { createServer, defaultClientConditions } from 'vite'

/** The test app on Vite's development server, with React's Fast Refresh. */
export async function startSite() {
  let edition = 'First edition'
  const port = await freePort()
  const vite = await createServer({
    root: fileURLToPath(new URL('.', import.meta.url)),
    configFile: false,
    cacheDir: tempDir(),
    logLevel: 'error',
    resolve: { conditions: ['symphony-source', ...defaultClientConditions] },
    // As in an app that has installed them: one file each, and not one for each module.
    optimizeDeps: { include: ['@symphony/client', '@symphony/react'] },
    server: { host: '127.0.0.1', port, strictPort: true, watch: null, forwardConsole: false },
    plugins: [
      { name: 'edition', enforce: 'pre', transform: (code) => code.replace('First edition', edition) },
      react(),
    ],
  })
  await vite.listen()

  return {
    url: `http://127.0.0.1:${port}/`,
    close: () => vite.close(),
    /** As if a developer saved `file`, after giving the app another heading. */
    async save(file: string, heading: string) {
      edition = heading
      const { client } = vite.environments
      client.moduleGraph.onFileChange(fileURLToPath(new URL('App.tsx', import.meta.url)))
      const module = await client.moduleGraph.getModuleByUrl(`/${file}`)
      if (!module) throw new Error(`The page has not loaded ${file}.`)
      await client.reloadModule(module)
    },
  }
}
