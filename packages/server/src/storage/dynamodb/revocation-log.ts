// | pk          | sk                  | attributes                                 |
// | revocations | <number, 16 digits> | revocations (JSON), expiresAt (set later)  |
//
// A row is written only if its number is free, by a server that has read the one before. So rows appear in order, and
// a reader that goes on from its last row misses none, however late a write lands and whatever the clocks say.
// The last two rows have no expiry yet, so that the numbering never starts again.
import { PutItemCommand, QueryCommand, UpdateItemCommand } from '@aws-sdk/client-dynamodb'
import { systemClock } from '../../support/clock.ts'
import { retryOnReset } from '../aws.ts'
import { REVOCATION_TTL_MS } from '../records.ts'
import { nullIfUnmet, type Table } from './table.ts'

const PARTITION = { S: 'revocations' }
const ROWS_PER_QUERY = 500

const sortKey = (number: number): { S: string } => ({ S: String(number).padStart(16, '0') })

export interface LogRow {
  number: number
  /** A list of revocations. */
  json: string
}

/** The revocations on DynamoDB. Each method is one request. */
export class RevocationLog {
  readonly #table: Table

  constructor(table: Table) {
    this.#table = table
  }

  /** The rows from this number on, itself included. */
  async read(from: number, abortSignal: AbortSignal): Promise<{ rows: LogRow[]; more: boolean }> {
    const { client, name } = this.#table
    const command = new QueryCommand({
      TableName: name,
      KeyConditionExpression: 'pk = :partition AND sk >= :from',
      ExpressionAttributeValues: { ':partition': PARTITION, ':from': sortKey(from) },
      ConsistentRead: true,
      Limit: ROWS_PER_QUERY,
    })
    const { Items = [], LastEvaluatedKey } = await retryOnReset(() => client.send(command, { abortSignal }))
    // Only a newer row names its format, and its content may mean something else.
    const rows = Items.map(({ sk, format, revocations }) => ({
      number: Number(sk?.S),
      json: format ? '' : (revocations?.S ?? ''),
    }))
    return { rows, more: LastEvaluatedKey !== undefined }
  }

  /** Gives false if another server took that number first. */
  async put({ number, json }: LogRow, abortSignal: AbortSignal): Promise<boolean> {
    const { client, name } = this.#table
    const command = new PutItemCommand({
      TableName: name,
      Item: { pk: PARTITION, sk: sortKey(number), revocations: { S: json } },
      ConditionExpression: 'attribute_not_exists(pk)',
    })
    return (await client.send(command, { abortSignal }).catch(nullIfUnmet)) !== null
  }

  /** Sets a row to expire after the tokens that it refuses. */
  async expire(number: number, abortSignal: AbortSignal): Promise<void> {
    const { client, name } = this.#table
    const expiresAt = Math.ceil((systemClock.date() + REVOCATION_TTL_MS) / 1000)
    const command = new UpdateItemCommand({
      TableName: name,
      Key: { pk: PARTITION, sk: sortKey(number) },
      UpdateExpression: 'SET expiresAt = :at',
      // How long a row of a newer format must live is for its own release to say.
      ConditionExpression: 'attribute_exists(pk) AND attribute_not_exists(#format)',
      ExpressionAttributeNames: { '#format': 'format' },
      ExpressionAttributeValues: { ':at': { N: String(expiresAt) } },
    })
    await client.send(command, { abortSignal }).catch(nullIfUnmet)
  }
}
