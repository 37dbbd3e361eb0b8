// `npm run simulate -- FIRST_SEED COUNT`
import { simulate } from './run.ts'

const [first = 0, count = 1000] = process.argv.slice(2).map(Number)
let failed = 0
for (let seed = first; seed < first + count; seed++) {
  const { violations } = await simulate(seed)
  if (violations.length === 0) continue
  failed++
  console.log(`seed ${seed}\n  ${violations.slice(0, 3).join('\n  ')}`)
}
console.log(`${count - failed} passed, ${failed} failed`)
process.exitCode = failed > 0 ? 1 : 0
