import type { PageOptions } from './types.ts'

/** Yields every item from `options.cursor` on, holding one page at a time. */
export async function* itemsOf<Key extends string, Item, Options extends PageOptions>(
  key: Key,
  options: Options,
  list: (options: Options) => Promise<Record<Key, Item[]> & { nextCursor: string | null }>,
): AsyncGenerator<Item, void> {
  let { cursor } = options
  do {
    const page = await list({ ...options, cursor })
    yield* page[key]
    cursor = page.nextCursor
  } while (cursor)
}
