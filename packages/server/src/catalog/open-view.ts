import type { Logger } from 'pino'
import type { CatalogView } from '../storage/catalog/view.ts'

/** Opens a cluster's catalog for reading. It connects on first use. @throws StartError if the URL is not one of Postgres */
export async function openCatalogView(
  postgresUrl: string,
  logger: Logger,
): Promise<CatalogView & { close(): Promise<void> }> {
  // Imported on use, so that an embedded server never loads `pg`.
  const { openPostgresCatalog } = await import('../storage/postgres/catalog.ts')
  const shared = openPostgresCatalog(postgresUrl, logger)
  // The summary has a pool of its own, so that many searches do not make Postgres look down.
  const reserved = openPostgresCatalog(postgresUrl, logger)
  const close = async (): Promise<void> => void (await Promise.all([shared.close(), reserved.close()]))
  return { ...shared.view, summary: reserved.view.summary, close }
}
