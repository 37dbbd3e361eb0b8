import { retryWithinMs } from '@symphony/protocol'
import { expect, test } from 'vitest'
import { retryWithinMs as sdkRetryWithinMs } from '../../../packages/client/src/backoff.ts'

test('users back off as the SDK does', () => {
  for (let retries = 0; retries < 12; retries++) expect(retryWithinMs(retries)).toBe(sdkRetryWithinMs(retries))
})
