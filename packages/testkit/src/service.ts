/** A program that serves on a loopback port. */
export interface Service {
  readonly port: number
  readonly url: string
  stop(): Promise<void>
}
