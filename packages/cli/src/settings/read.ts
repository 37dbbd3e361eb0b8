import { Option } from 'commander'
import { CommandError } from '../command-error.ts'
import { SETTINGS, type SettingName, type Settings } from './table.ts'

export const flagOf = (name: SettingName): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`

export const variableOf = (name: SettingName): string => `SYMPHONY_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`

export function optionFor(name: SettingName): Option {
  const setting = SETTINGS[name]
  const fallback = setting.default === undefined ? '' : `, default ${setting.default}`
  return new Option(`${flagOf(name)} ${setting.kind.placeholder}`, `${setting.about} (${variableOf(name)}${fallback})`)
}

/** A flag that stands alone is `true`. */
type Flags = Partial<Record<string, string | true>>

function readSetting(name: SettingName, flags: Flags, env: NodeJS.ProcessEnv): unknown {
  const { kind, default: fallback } = SETTINGS[name]
  const flag = flags[name]?.toString()
  // Compose files and task definitions pass a variable that was left out as an empty one.
  const text = flag ?? (env[variableOf(name)] || fallback)
  if (text === undefined) return undefined
  const value = kind.parse(text)
  if (value !== undefined) return value
  const source = flag === undefined ? variableOf(name) : flagOf(name)
  // A URL with a password may also have been given to the wrong setting.
  const shown = kind.confidential || text.includes('@') ? '' : `, not ${JSON.stringify(text)}`
  throw new CommandError(`${source} needs ${kind.needs}${shown}`)
}

/** Takes each setting from its flag, else its variable, else its default. */
export function readSettings<Name extends SettingName>(
  names: readonly Name[],
  flags: Flags,
  env: NodeJS.ProcessEnv,
): Pick<Settings, Name> {
  return Object.fromEntries(names.map((name) => [name, readSetting(name, flags, env)])) as Pick<Settings, Name>
}
