import { Validations } from 'aws-cdk-lib'
import type { IConstruct } from 'constructs'

/** Tells cdk-nag, in any app that runs it, why a part departs from rules of its AWS Solutions pack. */
export function acknowledge(part: IConstruct, reasons: Record<string, string>): void {
  for (const [rule, reason] of Object.entries(reasons)) {
    Validations.of(part).acknowledge({ id: `AwsSolutions-${rule}`, reason })
  }
}
