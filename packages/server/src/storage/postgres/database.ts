import pg, { type ClientBase } from 'pg'
import type { Logger } from 'pino'
import { StartError } from '../../support/errors.ts'
import { Service } from '../../support/service.ts'
import { checkSchema, migrate } from './schema.ts'

const DEADLINE_MS = 5000
const MAX_CONNECTIONS = 4

// Postgres keeps the deadline too, so that a server that vanishes in a transaction does not keep its locks.
// Under a stricter isolation, servers that write one row would fail each other.
// Compiling a plan takes longer than any of these queries.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL jit = off;
  SET LOCAL statement_timeout = ${DEADLINE_MS};
  SET LOCAL idle_in_transaction_session_timeout = ${DEADLINE_MS}`

/** @throws StartError, which never quotes the URL */
function checkUrl(url: string): void {
  if (URL.canParse(url) && /^postgres(ql)?:$/.test(new URL(url).protocol)) return
  throw new StartError(
    'the Postgres URL must be like postgres://[user:password@]host[:port]/database, its password percent-encoded',
  )
}

/** Runs transactions with a deadline, and migrates the schema when Postgres is first reached. */
export class Database {
  readonly #pool: pg.Pool
  readonly #service: Service
  #migrated = false
  #closing: Promise<void> | null = null

  /** @throws StartError */
  constructor(url: string, logger: Logger) {
    checkUrl(url)
    this.#service = new Service('Postgres', logger)
    this.#pool = new pg.Pool({
      connectionString: url,
      application_name: 'symphony',
      max: MAX_CONNECTIONS,
      connectionTimeoutMillis: DEADLINE_MS,
      // A disconnect that Postgres never answers must not keep the process alive.
      allowExitOnIdle: true,
    })
    // A broken connection leaves the pool, and its query rejects.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
  }

  /** @throws ServiceError */
  async transact<T>(work: (client: ClientBase) => Promise<T>): Promise<T> {
    if (this.#closing) throw this.#service.closed()
    try {
      return await this.#service.callAborting(DEADLINE_MS, async (abortSignal) => {
        if (!this.#migrated) await this.#run(migrate, abortSignal)
        this.#migrated = true
        return this.#run((client) => checkSchema(client).then(() => work(client)), abortSignal)
      })
    } catch (error) {
      // What answers next may be another database, such as one restored or made anew.
      this.#migrated = false
      throw error
    }
  }

  close(): Promise<void> {
    this.#closing ??= this.#pool.end()
    return this.#closing
  }

  /** After any failure the connection is dropped, which also rolls back. */
  async #run<T>(work: (client: ClientBase) => Promise<T>, abortSignal: AbortSignal): Promise<T> {
    const client = await this.#pool.connect()
    const disconnect = (): void => void client.end()
    abortSignal.addEventListener('abort', disconnect)
    try {
      abortSignal.throwIfAborted()
      await client.query(BEGIN)
      const result = await work(client)
      await client.query('COMMIT')
      client.release()
      return result
    } catch (error) {
      client.release(true)
      throw error
    } finally {
      abortSignal.removeEventListener('abort', disconnect)
    }
  }
}
