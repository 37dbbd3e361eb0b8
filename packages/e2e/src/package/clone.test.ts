// What the package managers make of the root's scripts. The clone here has no dependencies, and each long step writes one file.
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../docker/testing/image.ts'
import { INSTALL_TIMEOUT_MS, Project } from './testing/project.ts'

// As a user runs it: `scripts/pnpm.js` turns install scripts off.
const PNPM = `import(${JSON.stringify(join(ROOT, 'scripts/run.js'))}).then(({ pnpm }) => pnpm(...process.argv.slice(1)))`
const pnpmIn = (project) => ['node', '--eval', PNPM, '--', `--dir=${project.folder}`]

async function smallClone() {
  const clone = new Project()
  for (const path of ['.gitignore', '.npmrc', 'docker', 'package.json', 'pnpm-lock.yaml', 'scripts']) {
    cpSync(join(ROOT, path), clone.path(path), { recursive: true })
  }
  clone.write('package.json', JSON.stringify({ ...JSON.parse(clone.read('package.json')), devDependencies: {} }))
  clone.write('pnpm-lock.yaml', clone.read('pnpm-lock.yaml').replace(/^importers:.*/ms, 'importers:\n\n  .: {}\n'))
  const writes = (path, text) =>
    `import fs from 'node:fs'
    fs.mkdirSync('${join(path, '..')}', { recursive: true })
    fs.writeFileSync('${path}', ${JSON.stringify(text)})`
  clone.write('scripts/build.js', writes('packages/cli/dist/.built', ''))
  clone.write('scripts/release/app.js', writes('out/app/bin/symphony.js', "#!/usr/bin/env node\nimport 'needed'"))
  clone.write('scripts/release/install-app.js', writes('out/app/node_modules/needed/index.js', "console.log('runs')"))
  const git = (...args) =>
    clone.run(['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      GIT_CONFIG_GLOBAL: '/dev/null',
    })
  for (const args of [['init'], ['add', '--all'], ['commit', '-qmAll']]) await git(...args)
  return { clone, git }
}

test('npm install in a clone leaves the installing to pnpm', { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const { clone, git } = await smallClone()
  await clone.run(['npm', 'install'])
  expect(existsSync(clone.path('node_modules/.installed'))).toBe(true)

  // Left to itself, npm removes what it does not know.
  mkdirSync(clone.path('node_modules/of-pnpm'))
  writeFileSync(clone.path('node_modules/of-pnpm/package.json'), '{}')
  await clone.run(['npm', 'install'])
  expect(existsSync(clone.path('node_modules/of-pnpm'))).toBe(true)
  expect(existsSync(clone.path('out'))).toBe(false)
  expect(await git('status', '--porcelain')).toBe('')
})

test('an install from Git with pnpm gives the command', { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const { clone, git } = await smallClone()
  const project = new Project()
  const url = `git+file://${clone.folder}#${(await git('rev-parse', 'HEAD')).trim()}`
  // pnpm asks for this line before it builds anything from Git.
  project.write('pnpm-workspace.yaml', `onlyBuiltDependencies: ["symphony-workspace@${url}"]`)
  await project.run([...pnpmIn(project), 'add', `--store-dir=${project.path('store')}`, url])
  expect(await project.run(['symphony'])).toBe('runs\n')
})
