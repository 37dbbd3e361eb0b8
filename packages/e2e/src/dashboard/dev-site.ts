import { Symphony } from '@symphony/node'
import { serve } from '@symphony/testkit'
import type { OpenPage } from '../browser/browser.ts'
import { openDashboard } from './viewer.ts'

const secret = 'a secret of at least thirty-two characters'

/** Starts `symphony dev`. */
export async function startDevSite(openPage: OpenPage) {
  const server = await serve({ command: 'dev', env: { SYMPHONY_SECRET: secret, SYMPHONY_AUTH: undefined } })
  const site = {
    backend: new Symphony({ url: server.httpUrl, secret }),
    socketUrl: server.url,
    async view(path?: string) {
      const viewer = await openDashboard(openPage, `${server.httpUrl}/dashboard/`)
      await viewer.go(path)
      return viewer
    },
  }
  return { server, site }
}
