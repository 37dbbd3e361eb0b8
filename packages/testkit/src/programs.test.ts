import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { INSTALL_TIMEOUT_MS, requireProgram } from './programs.ts'
import { tempDir } from './temp-dir.ts'
import { until } from './until.ts'

vi.setConfig({ testTimeout: INSTALL_TIMEOUT_MS })
afterEach(() => vi.unstubAllEnvs())

/** Makes PATH one folder, with an `apt-get` that runs this script to install. */
function machineWhoseInstallerDoes(script: string) {
  const bin = tempDir()
  const add = (name: string, body: string) => writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 })
  add('sudo', 'shift; exec "$@"')
  for (const name of ['invoke-rc.d', 'update-rc.d']) add(name, 'echo "$*" >> "$PATH/calls"')
  add('apt-get', `cd "$PATH"; echo "$1" >> calls; [ "$1" = install ] || exit 0; ${script}`)
  vi.stubEnv('PATH', bin)
  return bin
}

test('a missing program is installed once, however many ask for it', async () => {
  const bin = machineWhoseInstallerDoes('/bin/cp sudo prlimit')
  const paths = await Promise.all([1, 2, 3].map(() => requireProgram('prlimit')))
  expect(paths).toEqual(Array(3).fill(join(bin, 'prlimit')))
  expect(readFileSync(join(bin, 'calls'), 'utf8')).toBe('update\ninstall\n')
})

test("a program that is there does not wait for another's install", async () => {
  const bin = machineWhoseInstallerDoes('until [ -e go ]; do /bin/sleep 0.05; done; /bin/cp sudo prlimit')
  writeFileSync(join(bin, 'haproxy'), '', { mode: 0o755 })
  const installed = requireProgram('prlimit')
  await until('the install to start', () => existsSync(join(bin, 'calls')), INSTALL_TIMEOUT_MS)
  expect(await requireProgram('haproxy')).toBe(join(bin, 'haproxy'))
  writeFileSync(join(bin, 'go'), '')
  expect(await installed).toBe(join(bin, 'prlimit'))
})

test('the system service that comes with a package is stopped and disabled', async () => {
  const bin = machineWhoseInstallerDoes('/bin/cp sudo redis-server')
  await requireProgram('redis-server')
  expect(readFileSync(join(bin, 'calls'), 'utf8')).toBe('update\ninstall\nredis-server stop\nredis-server disable\n')
})

test("a failed install names the program, and shows the installer's reason", async () => {
  machineWhoseInstallerDoes('echo "no network" >&2; exit 100')
  await expect(requireProgram('prlimit')).rejects.toThrow(/need prlimit.*no network/s)
})
