// `npm run synth [-- VARIANT ... | all]`. It runs the app itself, since the `cdk` command looks for an account first.
import { rmSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { VARIANTS, writeAssembly } from './variants.ts'

const known = Object.keys(VARIANTS)
const wanted = process.argv.slice(2).flatMap((name) => (name === 'all' ? known : [name]))
const unknown = wanted.find((name) => !known.includes(name))
if (unknown !== undefined) {
  console.error(`There is no variant "${unknown}". Choose from ${known.join(', ')} or all.`)
  process.exit(1)
}

function write(name, folder) {
  const outdir = fileURLToPath(new URL(`../../${folder}`, import.meta.url))
  rmSync(outdir, { recursive: true, force: true })
  const { Resources } = writeAssembly(name, outdir)
  console.log(`${name}: ${Object.keys(Resources).length} resources in infra/${folder}`)
}

if (wanted.length === 0) write('starter', 'cdk.out')
for (const name of wanted) write(name, `cdk.out/${name}`)
