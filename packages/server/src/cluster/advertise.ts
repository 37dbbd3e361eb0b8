import { isIP } from 'node:net'
import { networkInterfaces } from 'node:os'
import { retryAtStartup } from '../support/startup-retry.ts'

interface ContainerMetadata {
  Networks?: { IPv4Addresses?: string[]; IPv6Addresses?: string[] }[]
}

function taskAddress(metadataUrl: string): Promise<string> {
  return retryAtStartup("the ECS task's metadata (SYMPHONY_ADVERTISE_HOST does without it)", async (signal) => {
    const response = await fetch(metadataUrl, { signal })
    if (!response.ok) throw new Error(`it answers with status ${response.status}`)
    const { Networks = [] } = (await response.json()) as ContainerMetadata
    const addresses = Networks.flatMap((network) => [network.IPv4Addresses ?? [], network.IPv6Addresses ?? []].flat())
    const address = addresses.find((each) => isIP(each))
    if (!address) throw new Error('it names no address')
    return address
  })
}

function machineAddress(): string {
  const addresses = Object.values(networkInterfaces()).flat()
  return addresses.find((each) => each?.family === 'IPv4' && !each.internal)?.address ?? '127.0.0.1'
}

/** Where other servers reach one that listens on `host`. @throws StartError */
export async function defaultAdvertiseHost(host: string): Promise<string> {
  const metadataUrl = process.env.ECS_CONTAINER_METADATA_URI_V4
  if (metadataUrl) return taskAddress(metadataUrl)
  // To another server, "every address" would mean itself.
  return host === '0.0.0.0' || host === '::' ? machineAddress() : host
}
