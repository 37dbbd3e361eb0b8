// Builds each package whose sources changed: `node scripts/build.js [folder name ...]`.
import './install.js'
import { basename, delimiter, join } from 'node:path'
import { root, run } from './pnpm.js'
import { whenChanged } from './stamp.js'
import { packages, withNeeded } from './workspace.js'

const wanted = process.argv.slice(2)
const env = { ...process.env, PATH: `${join(root, 'node_modules/.bin')}${delimiter}${process.env.PATH}` }
const sharedInputs = ['pnpm-lock.yaml', 'tsconfig.json', 'scripts/bundle.js', 'scripts/library.js'].map((file) =>
  join(root, file),
)

for (const [name, { folder, manifest }] of packages) {
  if (!manifest.scripts?.build || (wanted.length > 0 && !wanted.includes(basename(folder)))) continue
  // It may bundle any of these.
  const sources = withNeeded(name, ['dependencies', 'devDependencies']).map((used) => used.folder)
  whenChanged(join(folder, 'dist/.built'), [...sharedInputs, ...sources], () => {
    console.error(`Building ${name}`)
    run(manifest.scripts.build, [], { cwd: folder, env, shell: true })
  })
}
