import { urlToHttpOptions } from 'node:url'
import { Webhook } from 'standardwebhooks'
import { StartError } from '../errors.ts'

export interface WebhookTarget {
  url: string
  secret: string
}

/** Base64 of 24 bytes or more, the least that Standard Webhooks allows. */
const SECRET = /^(whsec_)?[A-Za-z0-9+/]{32,}={0,2}$/

function passes(check: () => unknown): boolean {
  try {
    return Boolean(check())
  } catch {
    return false
  }
}

/** Neither value is quoted, since a URL may hold a secret too. @throws StartError */
export function checkWebhook({ url, secret }: WebhookTarget): void {
  if (!passes(() => /^https?:$/.test(urlToHttpOptions(new URL(url)).protocol ?? ''))) {
    throw new StartError('the webhook URL must be a valid URL that starts with http:// or https://')
  }
  if (!passes(() => SECRET.test(secret) && new Webhook(secret))) {
    throw new StartError('the webhook secret must be "whsec_" and the base64 of 24 or more random bytes')
  }
}
