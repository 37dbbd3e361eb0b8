/** Where a page of names lies. */
export interface NameRange {
  prefix: string
  /** Empty for the first page, since no room has that name. */
  after: string
  limit: number
}

/**
 * Ends a query whose parameters begin with those of `rangeParameters`. Text is compared by its bytes, and 0xFF is in
 * no UTF-8, so this is one walk of the index in which no character is special.
 */
export const IN_NAME_RANGE: string = `room >= max(?1, ?2) AND room <> ?2 AND room < ?1 || CAST(x'ff' AS TEXT)
  ORDER BY room LIMIT ?3`

export function rangeParameters({ prefix, after, limit }: NameRange): unknown[] {
  return [prefix, after, limit]
}
