import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Fn, Validations } from 'aws-cdk-lib'
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager'
import { Vpc } from 'aws-cdk-lib/aws-ec2'
import { HostedZone } from 'aws-cdk-lib/aws-route53'
import { AwsSolutionsChecks } from 'cdk-nag'
import { createApp } from '../app.ts'

const CERTIFICATE = 'arn:aws:acm:eu-west-1:111122223333:certificate/00000000-0000-0000-0000-000000000000'

const subnets = (kind) => [0, 1].map((zone) => Fn.importValue(`${kind}-subnet-${zone}`))

/** Each gives its props for a stack, since a certificate, a zone or a VPC must be imported into one. */
export const VARIANTS = {
  starter: () => ({}),
  production: () => ({ size: 'production', alarmEmail: 'ops@example.com' }),
  sharded: () => ({ size: 'production', redisShards: 3 }),
  domain: (stack) => ({
    domain: { name: 'sync.example.com', certificate: Certificate.fromCertificateArn(stack, 'Tls', CERTIFICATE) },
  }),
  'own-vpc': (stack) => ({
    size: 'production',
    vpc: Vpc.fromVpcAttributes(stack, 'Vpc', {
      vpcId: Fn.importValue('vpc'),
      availabilityZones: [0, 1].map((zone) => Fn.select(zone, Fn.getAzs())),
      publicSubnetIds: subnets('public'),
      publicSubnetRouteTableIds: ['rtb-1', 'rtb-1'],
      privateSubnetIds: subnets('private'),
      privateSubnetRouteTableIds: ['rtb-2', 'rtb-3'],
    }),
    domain: {
      name: 'sync.example.com',
      hostedZone: HostedZone.fromHostedZoneAttributes(stack, 'Zone', { hostedZoneId: 'Z1', zoneName: 'example.com' }),
    },
  }),
}

/** Writes a variant's assembly, and gives its template. Throws if cdk-nag objects. */
export function writeAssembly(name, outdir, context = {}) {
  const { app, stack } = createApp({ outdir, context }, VARIANTS[name])
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app))
  return app.synth().getStackArtifact(stack.artifactId).template
}

const templates = new Map()

/** A variant's template. It is made once and shared, so do not change it. */
export function synthesize(name) {
  if (!templates.has(name)) {
    const outdir = mkdtempSync(join(tmpdir(), 'symphony-cdk-'))
    try {
      templates.set(name, writeAssembly(name, outdir, { 'aws:cdk:disable-asset-staging': true }))
    } finally {
      rmSync(outdir, { recursive: true, force: true })
    }
  }
  return templates.get(name)
}
