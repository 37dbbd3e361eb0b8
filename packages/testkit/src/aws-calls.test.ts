import { expect, test } from 'vitest'
import { callIn } from './aws-calls.ts'

test.each([
  ['HEAD /rooms/', '', 's3:ListBucket'],
  ['GET /rooms/?list-type=2&prefix=a', '', 's3:ListBucket'],
  ['PUT /rooms/a/b?x-id=PutObject', '', 's3:PutObject a/*'],
  ['POST /', 'X-Amz-Target: DynamoDB_20120810.Scan\r\n', 'dynamodb:Scan'],
  ['PUT /rooms/a', 'x-amz-tagging: a=b\r\n', 'PUT /rooms/a'],
  ['DELETE /rooms/a?versionId=1', '', 'DELETE /rooms/a?versionId=1'],
  ['GET /rooms/?versions', '', 'GET /rooms/?versions'],
  ['GET /', '', 'GET /'],
])('%s with %j is %s', (line, header, action) => {
  expect(callIn(Buffer.from(`${line} HTTP/1.1\r\n${header}host: local\r\n\r\nbody`))).toBe(action)
})
