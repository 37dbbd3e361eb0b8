// Prints the authorities that sign Amazon RDS's certificates, which Node does not trust by itself.
import { existsSync, readFileSync } from 'node:fs'
import profiles from 'aws-ssl-profiles'

// The package lacks the newest regions, so Amazon's own bundle is added if it has been put here.
const own = new URL('rds-ca.pem', import.meta.url)
const certificates = [...profiles.ca, ...(existsSync(own) ? [readFileSync(own, 'utf8')] : [])]

console.log(certificates.map((text) => text.trim()).join('\n'))
