export const MIN_SECRET_LENGTH = 32

/** A list of secrets, or one written with commas. The first signs and all verify. */
export function secretList(secret: string | readonly string[]): readonly string[] {
  return typeof secret === 'string' ? secret.split(',').map((each) => each.trim()) : secret
}
