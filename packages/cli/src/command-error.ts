/** A failure that the user can put right. It is shown as one line, without a stack. */
export class CommandError extends Error {
  override name = 'CommandError'
}
