// What a server process uses. Linux only.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempDir, until } from '@symphony/testkit'

export function usageOf(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number)
  return { cpuSeconds: (fields[11] + fields[12]) / 100, rssMiB: (fields[21] * 4096) / 2 ** 20 }
}

/** Lets a process that is started with `env` be asked for its heap after a full collection. */
export function heapProbe() {
  const folder = tempDir()
  const [script, result] = [join(folder, 'probe.cjs'), join(folder, 'heap')]
  writeFileSync(
    script,
    `require('v8').setFlagsFromString('--expose-gc')
    const collect = require('vm').runInNewContext('gc')
    process.on('SIGUSR2', () => {
      collect()
      collect()
      require('fs').writeFileSync(${JSON.stringify(result)}, String(process.memoryUsage().heapUsed))
    })`,
  )
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(script)}` },
    async heapMiB(pid: number) {
      rmSync(result, { force: true })
      process.kill(pid, 'SIGUSR2')
      return Number(await until('the heap', () => existsSync(result) && readFileSync(result, 'utf8'))) / 2 ** 20
    },
  }
}
