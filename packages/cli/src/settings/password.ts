import { CommandError } from '../command-error.ts'
import { variableOf } from './read.ts'

type Store = 'redis' | 'postgres'

/** A store's URL with its password in it. They are set apart because a secret store hands out only whole values. */
export function urlWithPassword<Name extends Store>(
  settings: Record<`${Name}Url` | `${Name}Password`, string | undefined>,
  store: Name,
): string | undefined {
  const [text, password] = [settings[`${store}Url`], settings[`${store}Password`]]
  if (!password) return text
  const [urlVariable, passwordVariable] = [variableOf(`${store}Url`), variableOf(`${store}Password`)]
  if (!text) throw new CommandError(`${passwordVariable} needs ${urlVariable}`)
  const url = new URL(text)
  if (url.password || url.searchParams.has('password')) {
    throw new CommandError(`${urlVariable} has a password already: remove it, or ${passwordVariable}`)
  }
  // The setter alone would leave a "%" as it is.
  url.password = encodeURIComponent(password)
  return url.href
}
