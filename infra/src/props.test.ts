import { App, Stack } from 'aws-cdk-lib'
import { Template } from 'aws-cdk-lib/assertions'
import { Certificate } from 'aws-cdk-lib/aws-certificatemanager'
import { SubnetType, Vpc } from 'aws-cdk-lib/aws-ec2'
import { ContainerImage } from 'aws-cdk-lib/aws-ecs'
import { expect, test } from 'vitest'
import { createApp } from './app.ts'
import { Symphony } from './index.ts'

const ARN = 'arn:aws:acm:us-east-1:111122223333:certificate/1'
const ZONE = { hostedZoneId: 'Z1', hostedZoneName: 'example.com' }

const vpcOf = (stack, subnetType) => new Vpc(stack, 'Vpc', { subnetConfiguration: [{ name: 'Only', subnetType }] })

test.each([
  [{ size: 'constructor' }, 'size needs "starter" or "production", not "constructor"'],
  [{ minServers: 0 }, 'minServers needs a whole number from 1, not 0'],
  [{ maxServers: 'many' }, 'maxServers needs a whole number, not "many"'],
  [{ size: 'production', maxServers: 1 }, 'maxServers (1) is below minServers (2)'],
  [{ size: 'production', minServers: 1 }, 'production needs minServers of 2 or more'],
  [{ domain: 'sync.example.com' }, 'a domain needs a certificate, or a hosted zone'],
  [{ domain: 'https://sync.example.com', certificateArn: ARN }, 'domain.name needs a lower-case host name'],
  [{ domain: 'notexample.com', ...ZONE }, 'notexample.com is not in the hosted zone example.com'],
  [{ domain: 'sync.example.com', certificateArn: 'arn:aws:s3:::x' }, "needs an ACM certificate's ARN"],
  [{ domain: 'sync.example.com', hostedZoneId: 'Z1' }, 'hostedZoneId and hostedZoneName need each other'],
  [{ certificateArn: ARN }, 'needs domain too'],
  [{ availabilityZones: 'eu-west-1a' }, 'availabilityZones needs two different zones'],
  [{ webhookUrl: 'https://example.com' }, 'SYMPHONY_WEBHOOK_URL and SYMPHONY_WEBHOOK_SECRET need each other'],
  [{ alarmEmail: 'ops', logRetentionDays: 2 }, /alarmEmail needs an email address.*; logRetention needs/],
])('the context %j is refused', (context, reason) => {
  expect(() => createApp({ context })).toThrow(reason)
})

test.each([
  ["SYMPHONY_AUTH is the stack's to set", () => ({ environment: { SYMPHONY_AUTH: 'off' } })],
  ['would show in the template', () => ({ environment: { SYMPHONY_WEBHOOK_SECRET: 'whsec_x' } })],
  ['for the stores', (stack) => ({ vpc: vpcOf(stack, SubnetType.PUBLIC) })],
  ['to pull their image', (stack) => ({ vpc: vpcOf(stack, SubnetType.PRIVATE_ISOLATED) })],
  [
    'the certificate is in us-east-1, but the balancer needs it in eu-west-1',
    (stack) => ({ domain: { name: 'example.com', certificate: Certificate.fromCertificateArn(stack, 'Tls', ARN) } }),
  ],
])('props are refused: %s', (reason, props) => {
  const stack = new Stack(new App(), 'Theirs', { env: { region: 'eu-west-1' } })
  expect(() => new Symphony(stack, 'Symphony', props(stack))).toThrow(reason)
})

test('the context reaches the template', () => {
  const context = {
    stackName: 'Staging',
    image: 'example.com/symphony:1',
    minServers: '6',
    logRetentionDays: '7',
    availabilityZones: 'eu-west-1b,eu-west-1c',
    webhookUrl: 'https://example.com/hook',
    webhookSecretArn: 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:hook-AbCdEf',
  }
  const { stack } = createApp({ context })
  const template = Template.fromStack(stack)
  expect(stack.stackName).toBe('Staging')
  template.hasResourceProperties('AWS::ApplicationAutoScaling::ScalableTarget', { MinCapacity: 6, MaxCapacity: 6 })
  template.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: 7 })
  template.hasResourceProperties('AWS::EC2::Subnet', { AvailabilityZone: 'eu-west-1c' })
  const [sync] = Object.values(template.findResources('AWS::ECS::TaskDefinition'))
  expect(sync.Properties.ContainerDefinitions[0]).toMatchObject({
    Image: context.image,
    Environment: expect.arrayContaining([{ Name: 'SYMPHONY_WEBHOOK_URL', Value: context.webhookUrl }]),
    Secrets: expect.arrayContaining([{ Name: 'SYMPHONY_WEBHOOK_SECRET', ValueFrom: context.webhookSecretArn }]),
  })
})

test('the tasks may pull an image from ECR, and the VPC origin is named for its region', () => {
  const { stack } = createApp({ context: { image: '111122223333.dkr.ecr.eu-west-1.amazonaws.com/team/symphony:7' } })
  const json = (type) => JSON.stringify(Template.fromStack(stack).findResources(type))
  expect(json('AWS::IAM::Policy')).toMatch(/ecr:BatchGetImage.*:ecr:eu-west-1:111122223333:repository\/team\/symphony/)
  expect(json('AWS::ECS::TaskDefinition')).toContain('/team/symphony:7')
  expect(json('AWS::CloudFront::VpcOrigin')).toContain('AWS::Region')
})

test('two in one stack keep their metrics apart', () => {
  const stack = new Stack(new App(), 'Theirs')
  const [first, second] = ['A', 'B'].map((id) => new Symphony(stack, id, { image: ContainerImage.fromRegistry('x') }))
  expect(first.metricsNamespace).not.toBe(second.metricsNamespace)
  Template.fromStack(stack).resourceCountIs('AWS::ECS::Service', 4)
})
