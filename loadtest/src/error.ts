/** The test cannot be run or read, for a reason that its user can put right. */
export class LoadTestError extends Error {
  override name = 'LoadTestError'
}
