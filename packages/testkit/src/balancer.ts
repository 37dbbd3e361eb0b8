import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { start } from './child.ts'
import { answersOk } from './http.ts'
import { requireProgram } from './programs.ts'
import type { Service } from './service.ts'
import { tempDir } from './temp-dir.ts'

interface Target {
  port: number
}

function dashboardRoute({ port }: Target): string {
  return `  use_backend dashboard if { path /dashboard } || { path_beg /dashboard/ }

backend dashboard
  option httpchk GET /dashboard/healthz
  timeout check 2s
  server dashboard 127.0.0.1:${port} check inter 500ms fall 1 rise 1`
}

function configuration(port: number, servers: readonly Target[], dashboard?: Target): string {
  return `
global
  # Or a second balancer could share the port, and split its clients between two clusters.
  noreuseport

defaults
  mode http
  timeout connect 2s
  timeout client 60s
  timeout server 60s
  retries 3
  option redispatch 1

listen symphony
  bind 127.0.0.1:${port}
  balance leastconn
  option httpchk GET /readyz
  timeout check 2s
  default-server check inter 500ms fall 1 rise 1
${servers.map((server, index) => `  server server${index + 1} 127.0.0.1:${server.port}`).join('\n')}
${dashboard ? dashboardRoute(dashboard) : ''}
`
}

/** HAProxy, sending each client to the ready server that has the fewest, and `/dashboard` to the dashboard. */
export async function startBalancer(port: number, servers: readonly Target[], dashboard?: Target): Promise<Service> {
  const file = join(tempDir(), 'haproxy.cfg')
  writeFileSync(file, configuration(port, servers, dashboard))
  const child = await start(await requireProgram('haproxy'), ['-db', '-f', file], {
    ready: () => answersOk(`http://127.0.0.1:${port}/readyz`),
  })
  return { port, url: `ws://127.0.0.1:${port}`, stop: async () => void (await child.stop()) }
}
