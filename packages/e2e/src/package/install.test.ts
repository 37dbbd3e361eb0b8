import { readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core'
import { Symphony } from '@symphony/node'
import { answersOk, awsEnv, freePort, startMoto, startRedis, tempDir } from '@symphony/testkit'
import { publint } from 'publint'
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { withChromium } from '../browser/browser.ts'
import { WhiteboardUser } from '../browser/whiteboard-user.ts'
import { openDashboard } from '../dashboard/viewer.ts'
import { buildImage, ROOT } from '../docker/testing/image.ts'
import { enter } from '../docker/testing/users.ts'
import { INSTALL_TIMEOUT_MS, Project, SECRET } from './testing/project.ts'

const LIBRARIES = ['cdk', 'client', 'node', 'react', 'server']
const NAMES = [...LIBRARIES, 'cli'].sort()
const manifestOf = (folder) => JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'))
const { version } = manifestOf('.')

const tarballs = tempDir()
const tarball = (name) => join(tarballs, `symphony-${name}-${version}.tgz`)
const command = new Project()
const app = new Project()
let otherOrigins = []
const openPage = withChromium(() => otherOrigins)

/** Each as `name@range`, with the range that a folder of the workspace uses. */
const asIn = (folder, ...names) => names.map((name) => `${name}@${manifestOf(folder).devDependencies[name]}`)

beforeAll(async () => {
  await app.run(['node', join(ROOT, 'scripts/release/package.js'), tarballs])
  await Promise.all([
    command.install(tarball('cli')),
    app.install(
      ...LIBRARIES.map(tarball),
      ...asIn('.', 'vite', 'typescript', '@types/node'),
      ...asIn('packages/react', '@types/react'),
    ),
  ])
}, INSTALL_TIMEOUT_MS)

const backendOf = ({ url, secret }) => new Symphony({ url, secret })

/** The example in an installed package's README, with nothing changed but the port. */
function example(name, port = 4400) {
  const [, code] = /^```tsx?\n(.*?)^```$/ms.exec(app.read('node_modules/@symphony', name, 'README.md'))
  return code.replaceAll('4400', String(port))
}

test('there are six tarballs, all of one version', () => {
  expect(readdirSync(tarballs).map((file) => join(tarballs, file))).toEqual(NAMES.map(tarball))
})

describe.each(NAMES)('the tarball of %s', (name) => {
  const bytes = () => new Uint8Array(readFileSync(tarball(name)))
  const files = new Map()

  beforeAll(async () => {
    const folder = tempDir()
    await app.run(['tar', '-xzf', tarball(name), '-C', folder, '--strip-components=1'])
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      const path = join(entry.parentPath, entry.name)
      if (entry.isFile()) files.set(path.slice(folder.length + 1), readFileSync(path, 'utf8'))
    }
  })
  const named = (pattern) => [...files].filter(([path]) => pattern.test(path))

  test('passes publint', async () => {
    const { messages } = await publint({ pack: { tarball: bytes().buffer }, level: 'warning' })
    expect(messages).toEqual([])
  })

  test('holds a README and the licence, and nothing of the workspace or this machine', () => {
    expect(files.get('README.md')).toContain(`symphony-${name}-${version}.tgz`)
    expect(files.get('LICENSE')).toBe(readFileSync(join(ROOT, 'LICENSE'), 'utf8'))
    expect(named(/\.built$|\.test\.|(^|\/)(src|testing)\//).map(([path]) => path)).toEqual([])
    // Not the root itself, which may be as common a word as /src.
    const folders = ['node_modules', 'packages', 'dashboard/src', 'infra/src', 'loadtest/src'].map((one) =>
      join(ROOT, one),
    )
    const leaks = ['workspace:*', 'workspace:^', 'symphony-source', ...folders, `${homedir()}/.`]
    for (const [path, text] of files)
      expect(
        leaks.filter((leak) => text.includes(leak)),
        path,
      ).toEqual([])
  })

  test('depends on no @symphony package', () => {
    for (const [path, text] of named(/package\.json$/)) {
      const fields = Object.entries(JSON.parse(text)).filter(([field]) => /dependencies/i.test(field))
      expect(JSON.stringify(fields), path).not.toContain('@symphony/')
    }
  })

  test('has source maps, which hold their sources', () => {
    expect(files.get(name === 'cli' ? 'dist/main.js' : 'dist/index.js')).toContain('//# sourceMappingURL=')
    for (const [path, text] of named(/\.c?[jt]s$/)) {
      const map = /^\/\/# sourceMappingURL=(.*)/m.exec(text)?.[1]
      if (/\/assets\/(index|TextEditor)-/.test(path)) expect(map, path).toBeDefined()
      if (!map) continue
      expect([...files.keys()]).toContain(join(dirname(path), map))
      const { sources, sourcesContent } = JSON.parse(files.get(join(dirname(path), map)))
      expect(
        sources.filter((_, index) => typeof sourcesContent[index] !== 'string'),
        path,
      ).toEqual([])
    }
  })
})

test.each(LIBRARIES)('are-the-types-wrong finds nothing in %s', async (name) => {
  const { types, problems } = await checkPackage(createPackageFromTarballData(readFileSync(tarball(name))))
  expect(types).toEqual({ kind: 'included' })
  expect(problems).toEqual([])
})

describe('the command, installed alone', () => {
  test('holds no CommonJS build, and its demo keeps no source map for offline use', () => {
    const inside = 'node_modules/@symphony/cli/dist'
    expect(readdirSync(command.path(inside), { recursive: true }).filter((path) => /\.c[jt]s/.test(path))).toEqual([])
    expect(command.read(inside, 'node_modules/@symphony/demo/dist/service-worker.js')).not.toContain('.js.map')
  })

  test('has the licence notices of the libraries that it bundles', () => {
    expect(command.read('node_modules/@symphony/cli/dist/licenses.md')).toMatch(/## express .*Permission is hereby/s)
  })

  test('serves the demo and the dashboard, with their licence notices', async () => {
    const { url } = await command.dev()
    const ada = new WhiteboardUser(await openPage(`${url}/`))
    await expect.poll(ada.status).toMatch(/Saved/)
    await ada.draw('rectangle', [300, 300], [400, 400])
    const bob = new WhiteboardUser(await openPage(ada.page.url()))
    await expect.poll(bob.kinds).toEqual(['rectangle'])

    const viewer = await openDashboard(openPage, `${url}/dashboard/`)
    await viewer.go()
    await expect.poll(viewer.figure('Connections')).toBe('2')

    for (const base of [url, `${url}/dashboard`]) {
      expect(await (await fetch(`${base}/licenses.md`)).text()).toMatch(/react-dom.*Permission is hereby granted/s)
      expect(await (await fetch(`${base}/inter-license.txt`)).text()).toMatch(/SIL Open Font License/i)
    }
  })

  test('runs a load test, and writes its report', async () => {
    const { url } = await command.dev()
    const flags = '--users 4 --seconds 1 --ramp 0 --edit-rate 10 --report report.html'.split(' ')
    await command.run(['symphony', 'loadtest', '--url', url, ...flags])
    const page = await openPage(`file://${command.path('report.html')}`)
    await expect.poll(() => page.locator('.uplot canvas').count()).toBeGreaterThan(0)
  })
})

describe('the libraries', () => {
  test('npm does not look for the client when the hooks are installed without it', () =>
    new Project().install('--dry-run', tarball('react')))

  test("each README's example type-checks, and so do the declarations", { timeout: INSTALL_TIMEOUT_MS }, async () => {
    for (const name of LIBRARIES) app.write(`typed-${name}.tsx`, example(name))
    const required = LIBRARIES.map((name) => `export * as ${name} from '@symphony/${name}'`)
    required.push(
      ...['subdocs', 'tiptap', 'versions'].map((entry) => `export * as ${entry} from '@symphony/client/${entry}'`),
    )
    app.write('required.cts', required.join('\n'))
    // If the types were lost, and so `any`, these would be no errors.
    const misuse = `import { SymphonyClient } from '@symphony/client'
      import { startServer } from '@symphony/server'
      // @ts-expect-error
      new SymphonyClient('').enter('').doc.getNothing()
      // @ts-expect-error
      startServer({ mount: 1 })`
    const misuses = ['misuse.ts', 'misuse.cts']
    for (const file of misuses) app.write(file, misuse)
    const files = [...LIBRARIES.map((name) => `typed-${name}.tsx`), 'required.cts', ...misuses]
    // Unlike its successors, node16 lets no CommonJS file import an ES module.
    const compilerOptions = { module: 'node16', jsx: 'react-jsx', types: ['node'], strict: true, skipLibCheck: false }
    app.write('tsconfig.json', JSON.stringify({ compilerOptions, files }))
    await app.run(['tsc', '--noEmit'])
  })

  test('a CommonJS program has one Yjs, and edits a room with nested types', async () => {
    const script = `const assert = require('node:assert')
      const Y = require('yjs')
      const { SymphonyClient } = require('@symphony/client')
      const { Symphony } = require('@symphony/node')
      const { createRoomHooks } = require('@symphony/react')
      const { startServer } = require('@symphony/server')
      assert.throws(() => require('@symphony/server/internal'), { code: 'ERR_PACKAGE_PATH_NOT_EXPORTED' })
      assert.ok(createRoomHooks(() => ({})).useShared)
      // Tiptap is not installed here, and the undo manager is known only if it is of the same Yjs.
      const plugins = [{ getState: () => ({ undoManager: new Y.UndoManager(new Y.Doc().getXmlFragment()) }) }]
      require('@symphony/client/tiptap').protectUndo({ state: { plugins } })

      async function main(secret, port) {
        const server = await startServer({ port, secret, dataDir: 'commonjs', logger: require('pino')({ level: 'silent' }) })
        const url = 'ws://127.0.0.1:' + port
        const symphony = new Symphony({ url, secret })
        await symphony.edit('room', (doc) => {
          doc.getMap('shapes').set('sun', new Y.Map([['x', 1]]))
          doc.getText('body').insertEmbed(0, new Y.Map([['y', 2]]))
        })
        const token = await symphony.token({ user: 'ada', rooms: { room: 'write' } })
        const client = new SymphonyClient(url, { token, WebSocket: require('ws') })
        const room = client.enter('room')
        room.doc.getArray('list').push([new Y.Text('nested')])
        await room.saved()
        client.leave('room')

        const stored = new Y.Doc()
        Y.applyUpdate(stored, await symphony.getUpdate('room'))
        const embed = stored.getText('body').toDelta()[0].insert
        console.log(JSON.stringify([stored.getMap('shapes'), embed, stored.getArray('list')]))
        await server.close()
      }
      main('${SECRET}', ${await freePort()})`
    app.write('program.cjs', script)
    // A second Yjs would print a warning too.
    expect(await app.run(['node', 'program.cjs'])).toBe('[{"sun":{"x":1}},{"y":2},["nested"]]\n')
  })

  test('the hooks are a client module to bundlers of server components', async () => {
    const script = "fs.readFileSync(require.resolve('@symphony/react'), 'utf8')"
    const entry = await app.run(['node', '--conditions=react-server', '--input-type=commonjs', '--print', script])
    expect(entry.trim()).toBe("'use client'\nexport { createRoomHooks } from './index.js'")
  })

  test('a Vite app syncs a room, which the backend SDK then edits', async () => {
    const server = await command.dev()
    app.write('index.html', '<script type="module" src="/main.ts"></script>')
    const hooks = `import { createRoomHooks } from '@symphony/react'
      Object.assign(window, { shapes, hooks: createRoomHooks(() => ({})) })`
    app.write('main.ts', `${example('client', server.port)}\n${hooks}`)
    expect(await app.run(['vite', 'build', '--logLevel=warn'])).toBe('')
    const port = await freePort()
    // It answers any path with the page.
    const site = await app.serve(['vite', 'preview', '--host', '127.0.0.1', '--port', String(port)], port)
    otherOrigins = [server.url]
    const page = await openPage(site.url)
    await page.waitForFunction('window.hooks?.useShared')
    expect(await backendOf(server).getJson('acme/board')).toEqual({ shapes: { sun: { x: 40, y: 30 } } })

    app.write('backend.js', example('node', server.port))
    await app.run(['node', 'backend.js'], { SYMPHONY_SECRET: SECRET })
    await expect.poll(() => page.evaluate('shapes.size')).toBe(0)
  })

  test('the server keeps a room in its embedded store', async () => {
    const port = await freePort()
    app.write('server.js', example('server', port))
    const first = await app.serve(['node', 'server.js'], port)
    await backendOf(first).edit('room', (doc) => doc.getText('body').insert(0, 'kept'))
    await backendOf(first).appendRichText('page', '# Kept')
    expect(await first.child.kill('SIGTERM')).toEqual({ code: 0, signal: null })
    const second = await app.serve(['node', 'server.js'], port)
    expect(await backendOf(second).getJson('room')).toEqual({ body: 'kept' })
    expect(await backendOf(second).getRichText('page', { format: 'html' })).toBe('<h1>Kept</h1>')
  })

  test('the server saves an edit in a cluster', async () => {
    const [redis, moto] = await Promise.all([startRedis(), startMoto()])
    onTestFinished(() => Promise.all([redis.stop(), moto.stop()]))
    const cluster = { redisUrl: redis.url, s3Bucket: 'rooms', dynamodbTable: 'rooms', createResources: true }
    const loads = {
      'cluster.js': "import { startServer } from '@symphony/server'",
      'cluster.cjs': "const { startServer } = require('@symphony/server')",
    }
    for (const [file, load] of Object.entries(loads)) {
      const port = await freePort()
      app.write(file, `${load}\nstartServer(${JSON.stringify({ port, secret: SECRET, cluster })})`)
      const server = await app.serve(['node', file], port, awsEnv({ s3: moto, dynamodb: moto }))
      await (await enter(server, file)).write('saved')
      expect(await backendOf(server).getJson(file)).toEqual({ body: 'saved' })
    }
  })

  test(
    'the construct synthesizes a stack, with a context that builds a working image',
    async () => {
      const stack = example('cdk').replace("size: 'starter'", "$&, hooks: 'hooks.js'")
      app.write('hooks.js', "export default { validate: ({ room }) => (room === 'shut' ? 'it is shut' : null) }")
      app.write('stack.js', stack)
      app.write('stack.cjs', stack.replace(/^import (.*) from (.*)/gm, 'const $1 = require($2)'))
      await app.run(['node', 'stack.js'], { CDK_OUTDIR: app.path('cdk.out'), CDK_VALIDATION: 'true' })
      await app.run(['node', 'stack.cjs'], { CDK_OUTDIR: app.path('required.out') })
      const { Resources } = JSON.parse(app.read('cdk.out/Collaboration.template.json'))
      expect(JSON.parse(app.read('required.out/Collaboration.template.json')).Resources).toEqual(Resources)
      expect(Object.values(Resources).filter(({ Type }) => Type === 'AWS::ECS::Service')).toHaveLength(2)
      const [{ source }] = Object.values(JSON.parse(app.read('cdk.out/Collaboration.assets.json')).dockerImages)
      expect(source.dockerFile).toBe('docker/Dockerfile')

      const image = await buildImage(app.path('cdk.out', source.directory))
      const env = { ...image.env, SYMPHONY_HOST: '127.0.0.1', SYMPHONY_HOOKS: join(image.root, 'app/hooks.mjs') }
      const server = await new Project().serve([...image.entrypoint, ...image.command, '--demo'], await freePort(), env)
      await (await enter(server, 'room')).write('saved')
      await expect((await enter(server, 'shut')).write('refused')).rejects.toThrow('it is shut')
      expect(await answersOk(`${server.url}/`)).toBe(true)
      expect(readFileSync(join(image.root, 'app/rds-ca.pem'), 'utf8')).toContain('BEGIN CERTIFICATE')
    },
    INSTALL_TIMEOUT_MS,
  )
})
