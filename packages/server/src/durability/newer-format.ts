import { UnreadableError } from '../errors.ts'

/** Sound data that only a later release can read. */
export class NewerFormatError extends UnreadableError {
  override name = 'NewerFormatError'
}

/** @throws NewerFormatError */
export function refuseNewer(what: string, format: number, known: number): void {
  if (format <= known) return
  throw new NewerFormatError(`${what} has format ${format}, and this release reads up to ${known}: upgrade Symphony`)
}
