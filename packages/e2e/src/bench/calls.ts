import { once } from 'node:events'
import { connect } from 'node:net'
import { createInterface } from 'node:readline'
import { tcpTap } from '@symphony/testkit'

type ServiceName = 'Redis' | 'S3' | 'DynamoDB'

/** Counts the calls that reach each service, from outside the servers. */
export class Calls {
  readonly counts: Record<ServiceName, Map<string, number>> = { Redis: new Map(), S3: new Map(), DynamoDB: new Map() }
  #counting = false

  /** A line to the service that counts its HTTP requests. The AWS SDK writes each request's head in one piece. */
  lineTo(service: 'S3' | 'DynamoDB', { port }: { port: number }) {
    const pattern = service === 'S3' ? /^(GET|HEAD|PUT|POST|DELETE) \// : /^x-amz-target: \w+\.(\w+)/im
    return tcpTap(port, (chunk, direction) => {
      if (direction === 'request') this.#count(service, pattern.exec(chunk.toString('latin1', 0, 4096))?.[1])
      return true
    })
  }

  /** Counts while `work` runs. MONITOR slows Redis, so nothing should be timed meanwhile. */
  async during(redis: { port: number }, work: () => Promise<unknown>) {
    const monitor = connect(redis.port, '127.0.0.1')
    const lines = createInterface({ input: monitor })
    monitor.write('MONITOR\r\n')
    await once(lines, 'line')
    // What a script runs shows as `[0 lua]`, and is no call.
    lines.on('line', (line) => this.#count('Redis', /^\+\S+ \[\d+ [\d.:]+\] "(\w+)"/.exec(line)?.[1]?.toUpperCase()))
    this.#counting = true
    await work()
    this.#counting = false
    monitor.destroy()
  }

  #count(service: ServiceName, call: string | undefined) {
    if (this.#counting && call) this.counts[service].set(call, (this.counts[service].get(call) ?? 0) + 1)
  }
}
