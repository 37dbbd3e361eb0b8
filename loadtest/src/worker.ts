// A process that runs a share of the users. It starts, checks and finishes on its parent's word.
import { clockFrom } from './clock.ts'
import type { FromWorker, Start, ToWorker } from './messages.ts'
import { Meter } from './results/meter.ts'
import { Population } from './users/population.ts'
import { Scheduler } from './users/scheduler.ts'
import { minter } from './users/tokens.ts'

function tell(message: FromWorker): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve))
}

function start({ plan, share, secret, originMs }: Start): Record<'check' | 'finish', () => Promise<void>> {
  const now = clockFrom(originMs)
  const meter = new Meter(share.isBystander)
  const scheduler = new Scheduler(now, (byMs) => meter.time('lag', byMs))
  const population = new Population({ plan, now, scheduler, meter, mint: minter(plan, secret) }, share)

  let step = 0
  const report = () => tell({ type: 'reading', step: step++, reading: meter.take(population.connected) })
  scheduler.every(plan.stepSeconds * 1000, plan.stepSeconds * 1000, () => {
    void report()
    return true
  })
  void population.settle().then(() => tell({ type: 'settled' }))

  return {
    async check() {
      await population.check()
      await tell({ type: 'checked' })
    },
    async finish() {
      await Promise.all([report(), population.close()])
      process.exit(0)
    },
  }
}

let running: ReturnType<typeof start> | undefined
process.on('message', (message: ToWorker) => {
  if (message.type === 'start') running = start(message)
  else if (running) void running[message.type]()
  else process.exit(0)
})
// Ctrl-C reaches the whole process group, and the parent needs its workers to wind down in order.
process.on('SIGINT', () => {})
process.on('disconnect', () => process.exit(1))
void tell({ type: 'ready' })
