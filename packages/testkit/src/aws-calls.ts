// What servers ask of AWS, seen from outside them and named as IAM names it: an action, and for an object
// the folder of its key.
import { tcpTap } from './tap.ts'

/** All that a sync server may ask. Every cluster is held to this list, and the stack's role is held equal to it. */
export const SERVER_ACTIONS: readonly string[] = [
  ...['BatchGetItem', 'DeleteItem', 'DescribeTable', 'PutItem', 'Query', 'UpdateItem'].map((op) => `dynamodb:${op}`),
  's3:ListBucket',
  ...['GetObject', 'PutObject'].map((op) => `s3:${op} snapshots/*`),
  ...['GetObject', 'PutObject', 'DeleteObject'].map((op) => `s3:${op} versions/*`),
]

/** Asked only with SYMPHONY_CREATE_RESOURCES, which the stack does not set. */
export const CREATING_ACTIONS: readonly string[] = [
  'dynamodb:CreateTable',
  'dynamodb:UpdateTimeToLive',
  's3:CreateBucket',
]

const S3_ACTIONS: Record<string, string> = {
  'HEAD bucket': 'ListBucket',
  'GET bucket': 'ListBucket',
  'PUT bucket': 'CreateBucket',
  'HEAD object': 'GetObject',
  'GET object': 'GetObject',
  'PUT object': 'PutObject',
  'DELETE object': 'DeleteObject',
}

/** Others, such as `tagging` or `versionId`, make a request another action. */
const PLAIN_PARAMETER = /^(x-id|list-type|prefix|delimiter|max-keys|start-after|continuation-token|encoding-type)$/
const HEADER_WITH_ITS_OWN_ACTION = /^x-amz-(acl|grant|tagging|copy-source|object-lock)/im

/** The call that a chunk begins, if any. One that is not known here keeps its request line, and so is in no list. */
export function callIn(chunk: Buffer): string | undefined {
  const [head = ''] = chunk.toString('latin1', 0, 16_384).split('\r\n\r\n')
  const [, method, target] = /^([A-Z]+) (\/\S*) HTTP\/1\.1(\r\n|$)/.exec(head) ?? []
  if (!target) return undefined
  const operation = /^x-amz-target: DynamoDB_\d+\.(\w+)/im.exec(head)?.[1]
  if (operation) return `dynamodb:${operation}`
  const { pathname, searchParams } = new URL(target, 'http://127.0.0.1')
  const [, bucket, folder] = pathname.split('/')
  const isPlain = [...searchParams.keys()].every((name) => PLAIN_PARAMETER.test(name))
  const action = S3_ACTIONS[`${method} ${folder ? 'object' : 'bucket'}`]
  const isKnown = bucket && action && isPlain && !HEADER_WITH_ITS_OWN_ACTION.test(head)
  if (!isKnown) return `${method} ${target}`
  return folder ? `s3:${action} ${folder}/*` : `s3:${action}`
}

/** A line to a stand-in for AWS that reports each call. The AWS SDK writes a request's head in one piece. */
export function awsTap({ port }: { port: number }, onCall: (call: string) => void): ReturnType<typeof tcpTap> {
  return tcpTap(port, (chunk, direction) => {
    const call = direction === 'request' && callIn(chunk)
    if (call) onCall(call)
    return true
  })
}
