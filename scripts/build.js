// Builds each package whose sources changed: `node scripts/build.js [folder name ...]`.
import './install.js'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { basename, delimiter, join } from 'node:path'
import { root, run } from './pnpm.js'
import { whenChanged } from './stamp.js'

const folders = [
  ...readdirSync(join(root, 'packages')).map((name) => join(root, 'packages', name)),
  ...['dashboard', 'infra', 'loadtest'].map((name) => join(root, name)),
]
const packages = new Map(
  folders
    .filter((folder) => existsSync(join(folder, 'package.json')))
    .map((folder) => ({ folder, ...JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) }))
    .map((manifest) => [manifest.name, manifest]),
)

/** A package's own folder, and those of the workspace packages that it may bundle. */
function inputsOf({ folder, dependencies, devDependencies }) {
  const used = Object.keys({ ...dependencies, ...devDependencies }).filter((name) => packages.has(name))
  return [folder, ...used.flatMap((name) => inputsOf(packages.get(name)))]
}

const wanted = process.argv.slice(2)
const env = { ...process.env, PATH: `${join(root, 'node_modules/.bin')}${delimiter}${process.env.PATH}` }

for (const manifest of packages.values()) {
  const { folder, name, scripts } = manifest
  if (!scripts?.build || (wanted.length > 0 && !wanted.includes(basename(folder)))) continue
  whenChanged(join(folder, 'dist/.built'), [join(root, 'pnpm-lock.yaml'), ...new Set(inputsOf(manifest))], () => {
    console.error(`Building ${name}`)
    run(scripts.build, [], { cwd: folder, env, shell: true })
  })
}
