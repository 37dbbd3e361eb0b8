import { readdirSync } from 'node:fs'
import { answersOk, tempDir } from '@symphony/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { ROOT } from '../docker/testing/image.ts'
import { enter } from '../docker/testing/users.ts'
import { INSTALL_TIMEOUT_MS, Project } from './testing/project.ts'

test('an install from Git gives a working command', { timeout: INSTALL_TIMEOUT_MS }, async () => {
  const project = new Project()
  // A repository of the files as they are now, committed or not. The checkout is only read.
  const repository = tempDir()
  const asNobody = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_DIR: repository, GIT_INDEX_FILE: `${repository}/index` }
  const git = (...args) => project.run(['git', ...args], asNobody)
  await git('init', '--bare')
  await git('-C', ROOT, '--work-tree=.', 'add', '--all')
  await git(
    '-C',
    ROOT,
    '--work-tree=.',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '-qmAll',
  )

  const url = `git+file://${repository}`
  // npm would keep tens of megabytes from each run.
  const cached = `pacote:tarball:${url}#${(await git('rev-parse', 'HEAD')).trim()}`
  onTestFinished(() => project.run(['npm', 'cache', 'clean', cached]))

  await project.install(url)
  const binaries = readdirSync(project.path('node_modules/symphony-workspace/out/app/node_modules/@libsql'))
  expect(binaries.filter((name) => !name.startsWith(`${process.platform}-${process.arch}`))).toEqual([])
  const server = await project.dev()
  await (await enter(server, 'room')).write('saved')
  expect([await answersOk(`${server.url}/`), await answersOk(`${server.url}/dashboard/`)]).toEqual([true, true])
})
