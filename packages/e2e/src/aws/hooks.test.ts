// The stack's hooks: bundled at synth, and run with the variables of the task.
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { INSTALL_TIMEOUT_MS, postgresUrl, requireProgram, startPostgres, tempDir } from '@symphony/testkit'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { createApp } from '../../../../infra/src/app.ts'
import { ROOT } from '../docker/testing/image.ts'
import { appendText, testServer } from '../testing/harness.ts'

const SECRET_ARN = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:database-AbCdEf'
const HOOKS = `
import type { Hooks } from '@symphony/server'
import pg from 'pg'
import * as Y from 'yjs'

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL })

export default {
  async store({ room, update }) {
    const doc = new Y.Doc()
    Y.applyUpdate(doc, update)
    await pool.query('INSERT INTO pages VALUES ($1, $2)', [room, process.env.PREFIX + doc.getText('text').toString()])
  },
} satisfies Hooks`

beforeAll(() => requireProgram('postgres').then(() => {}), INSTALL_TIMEOUT_MS)

/** The containers, and the folder that their image is built from. */
function synthesize(context: object) {
  const outdir = tempDir()
  const { app, stack } = createApp({ outdir, context })
  const { Resources } = app.synth().getStackArtifact(stack.artifactId).template
  const [sync, dashboard] = Object.values(Resources).flatMap(({ Properties }) => Properties?.ContainerDefinitions ?? [])
  const { dockerImages } = JSON.parse(readFileSync(join(outdir, 'Symphony.assets.json'), 'utf8'))
  const folder = join(outdir, Object.values(dockerImages)[0].source.directory)
  return { sync, dashboard, folder, files: readdirSync(folder, { recursive: true }) }
}

test('a TypeScript module goes into the image with its packages, and stores a page in Postgres', async () => {
  const project = tempDir()
  symlinkSync(join(ROOT, 'packages/e2e/node_modules'), join(project, 'node_modules'))
  writeFileSync(join(project, 'hooks.ts'), HOOKS)
  const { sync, dashboard, folder, files } = synthesize({
    hooks: join(project, 'hooks.ts'),
    environment: '{ "PREFIX": "> " }',
    secretArns: { DATABASE_URL: SECRET_ARN },
  })
  const plain = synthesize({})
  expect(files.filter((file) => !plain.files.includes(file))).toEqual(['docker/hooks.mjs'])
  expect(plain.files.filter((file) => !files.includes(file) && file !== '.dockerignore')).toEqual([])
  expect(sync.Image).not.toEqual(plain.sync.Image)
  expect(sync.Secrets).toContainEqual({ Name: 'DATABASE_URL', ValueFrom: SECRET_ARN })
  expect(JSON.stringify([dashboard, plain.sync])).not.toMatch(/HOOKS|DATABASE_URL|PREFIX/)
  const { SYMPHONY_HOOKS, PREFIX } = Object.fromEntries(sync.Environment.map(({ Name, Value }) => [Name, Value]))
  expect(readFileSync(join(folder, 'docker/Dockerfile'), 'utf8')).toContain(` docker/hooks.mjs ${SYMPHONY_HOOKS}\n`)

  const postgres = await startPostgres()
  onTestFinished(() => postgres.stop())
  await postgres.query('CREATE DATABASE app')
  await postgres.query('CREATE TABLE pages (room text, words text)', 'app')
  const env = { SYMPHONY_HOOKS: join(folder, 'docker/hooks.mjs'), PREFIX, DATABASE_URL: postgresUrl(postgres, 'app') }
  await appendText(await testServer({ env }), 'page', 'kept')
  await expect.poll(() => postgres.query('SELECT words FROM pages', 'app')).toContain('> kept')
})
