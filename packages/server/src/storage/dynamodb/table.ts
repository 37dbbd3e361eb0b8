import {
  CreateTableCommand,
  DescribeTableCommand,
  DynamoDBClient,
  type TableDescription,
  UpdateTimeToLiveCommand,
} from '@aws-sdk/client-dynamodb'
import { sleep, systemClock } from '../../support/clock.ts'
import { StartError } from '../../support/errors.ts'
import { retryAtStartup } from '../../support/startup-retry.ts'
import { CLIENT_SETTINGS, missingResource, regionOf, tolerate } from '../aws.ts'

const CREATION_MS = 60_000
const CREATION_POLL_MS = 500

const KEYS = [
  { AttributeName: 'pk', KeyType: 'HASH' },
  { AttributeName: 'sk', KeyType: 'RANGE' },
] as const

/** A table with the string keys `pk` and `sk`. It drops a row some time after its `expiresAt`, in seconds since 1970. */
export interface Table {
  client: DynamoDBClient
  name: string
}

/** For `catch`: gives null if a write's condition failed. */
export const nullIfUnmet: (error: unknown) => null = tolerate('ConditionalCheckFailedException')

async function describe({ client, name }: Table, abortSignal: AbortSignal): Promise<TableDescription | undefined> {
  const command = new DescribeTableCommand({ TableName: name })
  return (await client.send(command, { abortSignal }).catch(tolerate('ResourceNotFoundException')))?.Table
}

async function create({ client, name }: Table, abortSignal: AbortSignal): Promise<void> {
  const command = new CreateTableCommand({
    TableName: name,
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: [...KEYS],
    AttributeDefinitions: KEYS.map(({ AttributeName }) => ({ AttributeName, AttributeType: 'S' })),
  })
  await client.send(command, { abortSignal }).catch(tolerate('ResourceInUseException'))
}

async function enableExpiry({ client, name }: Table, abortSignal: AbortSignal): Promise<void> {
  const TimeToLiveSpecification = { AttributeName: 'expiresAt', Enabled: true }
  const command = new UpdateTimeToLiveCommand({ TableName: name, TimeToLiveSpecification })
  // DynamoDB calls it invalid to enable it a second time.
  await client.send(command, { abortSignal }).catch(tolerate('ValidationException', 'ResourceInUseException'))
}

function hasOurKeys({ KeySchema = [], AttributeDefinitions = [] }: TableDescription): boolean {
  return KEYS.every(
    ({ AttributeName, KeyType }) =>
      KeySchema.some((key) => key.AttributeName === AttributeName && key.KeyType === KeyType) &&
      AttributeDefinitions.some((key) => key.AttributeName === AttributeName && key.AttributeType === 'S'),
  )
}

async function prepare(table: Table, mayCreate: boolean): Promise<void> {
  const what = `the DynamoDB table "${table.name}"`
  const look = (): Promise<TableDescription | undefined> => retryAtStartup(what, (signal) => describe(table, signal))
  let found = await look()
  if (!found && !mayCreate) throw missingResource(what)
  if (!found) {
    await retryAtStartup(what, (signal) => create(table, signal))
    found = await look()
  }
  const giveUpAt = systemClock.now() + CREATION_MS
  while (!found || found.TableStatus === 'CREATING') {
    if (systemClock.now() > giveUpAt) throw new StartError(`${what} is still being created`)
    await sleep(systemClock, CREATION_POLL_MS)
    found = await look()
  }
  if (!hasOurKeys(found)) throw new StartError(`${what} needs the string keys "pk" (partition) and "sk" (sort)`)
  // Also if another server created it: that one may have died before this step.
  if (mayCreate) await retryAtStartup(what, (signal) => enableExpiry(table, signal))
}

/** Opens the table, or creates it, which servers may do at once. @throws StartError */
export async function openTable(name: string, mayCreate: boolean): Promise<Table> {
  const table = { client: new DynamoDBClient({ ...CLIENT_SETTINGS }), name }
  try {
    await regionOf(table.client)
    await prepare(table, mayCreate)
    return table
  } catch (error) {
    table.client.destroy()
    throw error
  }
}
