import { generateKeyPairSync, randomUUID, sign, X509Certificate } from 'node:crypto'

/** In PEM. */
export interface Certificate {
  cert: string
  key: string
}

const hex = (digits: string): Buffer => Buffer.from(digits, 'hex')

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts)
  const { length } = body
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff]
  return Buffer.concat([Buffer.from([tag, ...size]), body])
}

const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts)
const oid = (digits: string): Buffer => der(0x06, hex(digits))
const time = (ms: number): Buffer =>
  der(0x17, Buffer.from(new Date(ms).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, '')))

/** A self-signed certificate for 127.0.0.1 and localhost, made here so that tests need no openssl and the repository no key. */
export function loopbackCertificate(): Certificate {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const ecdsaWithSha256 = sequence(oid('2a8648ce3d040302'))
  const name = sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from(randomUUID())))))
  const altName = sequence(
    oid('551d11'),
    der(0x04, sequence(der(0x87, hex('7f000001')), der(0x82, Buffer.from('localhost')))),
  )
  const signed = sequence(
    der(0xa0, der(0x02, hex('02'))),
    der(0x02, hex('01')),
    ecdsaWithSha256,
    name,
    sequence(time(Date.now() - 3600_000), time(Date.now() + 3600_000)),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(altName)),
  )
  const bytes = sequence(signed, ecdsaWithSha256, der(0x03, hex('00'), sign('sha256', signed, privateKey)))
  return {
    cert: new X509Certificate(bytes).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  }
}
