// Carries out the Dockerfile without a container engine: each stage is a folder, and this machine is the base.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join, posix, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import dockerignore from '@balena/dockerignore'
import { tempDir } from '@symphony/testkit'
import { DockerfileParser } from 'dockerfile-ast'

export const ROOT = fileURLToPath(new URL('../../../../..', import.meta.url))
export const BUILD_TIMEOUT_MS = 600_000

interface Stage {
  root: string
  workdir: string
  env: NodeJS.ProcessEnv
  /** What each COPY gave as `--chown`, by its target. */
  owners: Record<string, string | undefined>
  user?: string
  entrypoint?: string[]
  command?: string[]
}

/** This machine's variables, with its way to the registry, less all that would lead back into the checkout. */
export function baseEnv() {
  const kept = Object.entries(process.env).filter(
    ([name]) =>
      !/^((SYMPHONY|AWS|ECS)_|VITEST|NODE_(ENV|PATH)$|npm_(?!config_)|npm_config_(local_prefix|package_lock_only))/.test(
        name,
      ),
  )
  const folders = process.env.PATH.split(':').filter((folder) => !folder.includes('node_modules'))
  return { ...Object.fromEntries(kept), PATH: folders.join(':') }
}

/** Gives the last stage. An instruction that is not understood here fails the build. */
export async function buildImage(context = ROOT) {
  const ignoreFile = join(context, '.dockerignore')
  const ignored = dockerignore({ ignorecase: false }).add(
    existsSync(ignoreFile) ? readFileSync(ignoreFile, 'utf8') : '',
  )
  const inContext = (path) => !relative(context, path) || !ignored.ignores(relative(context, path))
  const stages = new Map()
  let stage: Stage
  const inStage = (path) => join(stage.root, posix.resolve(stage.workdir, path))

  const instructions = {
    ARG() {},
    EXPOSE() {},
    FROM(step) {
      stage = { root: tempDir(), workdir: '/', env: baseEnv(), owners: {} }
      stages.set(step.getBuildStage(), stage)
    },
    WORKDIR(step) {
      stage.workdir = posix.resolve(stage.workdir, step.getPath())
      mkdirSync(inStage('.'), { recursive: true })
    },
    COPY(step) {
      const { from, chown } = Object.fromEntries(step.getFlags().map((flag) => [flag.getName(), flag.getValue()]))
      const [source, target] = step.getArguments().map((argument) => argument.getValue())
      const options = { recursive: true, verbatimSymlinks: true, ...(from ? {} : { filter: inContext }) }
      cpSync(join(from ? stages.get(from).root : context, source), inStage(target), options)
      stage.owners[target] = chown
    },
    async RUN(step) {
      const options = { cwd: inStage('.'), env: stage.env, timeout: BUILD_TIMEOUT_MS }
      await promisify(execFile)('sh', ['-c', step.getArgumentsContent()], options).catch((error) => {
        throw new Error(`${error.message}\n${error.stdout}`)
      })
    },
    ENV(step) {
      for (const property of step.getProperties()) {
        const value = property.getValue().replace(/^\//, `${stage.root}/`)
        stage.env[property.getName()] = value.replace(/\$\{(\w+)\}/g, (_, name) => stage.env[name])
      }
    },
    USER: (step) => Object.assign(stage, { user: step.getArgumentsContent() }),
    // As JSON only: in the other form a shell would be process 1.
    ENTRYPOINT: (step) => Object.assign(stage, { entrypoint: JSON.parse(step.getArgumentsContent()) }),
    CMD: (step) => Object.assign(stage, { command: JSON.parse(step.getArgumentsContent()) }),
  }

  for (const step of DockerfileParser.parse(
    readFileSync(join(context, 'docker/Dockerfile'), 'utf8'),
  ).getInstructions()) {
    if (!Object.hasOwn(instructions, step.getKeyword())) throw new Error(`Cannot carry out: ${step}`)
    await instructions[step.getKeyword()](step)
  }
  return { ...stage, earlierRoots: [...stages.values()].map(({ root }) => root).filter((root) => root !== stage.root) }
}
