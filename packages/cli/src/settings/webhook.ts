import type { ServerOptions } from '@symphony/server'
import { CommandError } from '../command-error.ts'
import { variableOf } from './read.ts'
import type { ServerSettings } from './table.ts'

export function webhookFrom({ webhookUrl: url, webhookSecret: secret }: ServerSettings): ServerOptions['webhook'] {
  if (url && secret) return { url, secret }
  if (!url && !secret) return undefined
  throw new CommandError(`webhooks also need ${variableOf(url ? 'webhookSecret' : 'webhookUrl')}`)
}
