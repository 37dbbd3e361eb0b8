// Packs what is built into tarballs: `node scripts/release/package.js [folder]`, by default into dist/.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { root, run } from '../run.js'
import { packages } from '../workspace.js'
import { stageApp, stageCommand, stageLibrary } from './stage.js'

/** Adds the context that the construct builds its image from: the Dockerfile, the app and the script that installs it. */
function addImage(staged) {
  const context = join(staged, 'image')
  stageApp(join(context, 'out/app'))
  for (const file of ['docker/Dockerfile', 'scripts/run.js', 'scripts/release/install-app.js']) {
    cpSync(join(root, file), join(context, file))
  }
  writeFileSync(join(context, 'package.json'), '{ "private": true, "type": "module" }\n')
  const file = join(staged, 'package.json')
  const manifest = JSON.parse(readFileSync(file, 'utf8'))
  writeFileSync(file, `${JSON.stringify({ ...manifest, files: [...manifest.files, 'image'] }, null, 2)}\n`)
}

const destination = resolve(process.argv[2] ?? join(root, 'dist'))
const stage = mkdtempSync(join(tmpdir(), 'symphony-package-'))
process.on('exit', () => rmSync(stage, { recursive: true, force: true }))

const folders = []
for (const [name, { folder, manifest }] of packages) {
  if (manifest.private) continue
  const staged = join(stage, name)
  if (name === '@symphony/cli') stageCommand(staged)
  else stageLibrary(name, staged)
  if (name === '@symphony/cdk') addImage(staged)
  cpSync(join(folder, 'README.md'), join(staged, 'README.md'))
  folders.push(`./${name}`)
}
run('npm', ['pack', '--loglevel=warn', ...folders], { cwd: stage, stdio: ['ignore', 'ignore', 'inherit'] })

const tarballsIn = (folder) => readdirSync(folder).filter((file) => /^symphony-.*\.tgz$/.test(file))
mkdirSync(destination, { recursive: true })
// The old tarballs go first, so that symphony-*.tgz matches only this version.
for (const file of tarballsIn(destination)) rmSync(join(destination, file))
for (const file of tarballsIn(stage)) {
  cpSync(join(stage, file), join(destination, file))
  console.log(join(destination, file))
}
