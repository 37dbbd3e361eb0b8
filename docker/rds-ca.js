// Prints the authorities that sign Amazon RDS's certificates, which Node does not trust by itself.
import profiles from 'aws-ssl-profiles'

console.log(profiles.ca.map((certificate) => certificate.trim()).join('\n'))
