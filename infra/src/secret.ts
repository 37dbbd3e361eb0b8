import { Secret } from 'aws-cdk-lib/aws-secretsmanager'
import type { Construct } from 'constructs'
import { acknowledge } from './acknowledge.ts'

/**
 * Letters and digits only: a comma would split the list of signing secrets, and ElastiCache refuses most punctuation.
 * Changing the recipe makes CloudFormation generate a new value, over one that was rotated by hand.
 */
export function createSecret(scope: Construct, id: string, description: string): Secret {
  const generateSecretString = { passwordLength: 64, excludePunctuation: true }
  const secret = new Secret(scope, id, { description, generateSecretString })
  acknowledge(secret, { SMG4: 'Tasks read a secret once, at their start, so rotating it takes a deploy.' })
  return secret
}
