import { Command } from 'commander'
import manifest from '../package.json' with { type: 'json' }
import { optionFor, readSettings } from './settings/read.ts'
import { CLUSTER_SETTINGS, SERVER_SETTINGS, type SettingName, type Settings } from './settings/table.ts'

interface Definition<Name extends SettingName> {
  description: string
  settings: readonly Name[]
  /** Imported on use, so that no command pays for another's dependencies. */
  load(): Promise<{ run: (settings: Pick<Settings, NoInfer<Name>>) => Promise<void> }>
}

function define<Name extends SettingName>(command: Command, { description, settings, load }: Definition<Name>): void {
  for (const name of settings) command.addOption(optionFor(name))
  command.description(description).action(async (flags: Record<string, string>) => {
    const values = readSettings(settings, flags, process.env)
    const { run } = await load()
    await run(values)
  })
}

/** Commander's complaint as one line, without the value of a misspelt flag, which may be a secret. */
function usageError(text: string): string {
  return text
    .replace(/^error: /, '')
    .replace(/^(unknown option '[^=]*)=.*'/s, "$1'")
    .trim()
    .replaceAll('\n', ' ')
}

export function createProgram(): Command {
  const program = new Command('symphony')
    .description('A self-hosted backend that makes a web app collaborative')
    .version(manifest.version)
    .configureOutput({ outputError: (text, write) => write(`symphony: ${usageError(text)}\n`) })

  define(program.command('serve'), {
    description: 'run the sync server',
    settings: [...SERVER_SETTINGS, ...CLUSTER_SETTINGS, 'auth', 'demo'],
    load: () => import('./commands/serve.ts'),
  })
  define(program.command('dev'), {
    description: 'run the sync server and the whiteboard for this machine only, with no set-up',
    settings: SERVER_SETTINGS,
    load: () => import('./commands/dev.ts'),
  })
  return program
}
