import { Duration, Names, Stack } from 'aws-cdk-lib'
import { Certificate, CertificateValidation } from 'aws-cdk-lib/aws-certificatemanager'
import * as cloudfront from 'aws-cdk-lib/aws-cloudfront'
import { VpcOrigin } from 'aws-cdk-lib/aws-cloudfront-origins'
import { SubnetType } from 'aws-cdk-lib/aws-ec2'
import * as elb from 'aws-cdk-lib/aws-elasticloadbalancingv2'
import { ARecord, RecordTarget } from 'aws-cdk-lib/aws-route53'
import { LoadBalancerTarget } from 'aws-cdk-lib/aws-route53-targets'
import type { Construct } from 'constructs'
import { acknowledge } from './acknowledge.ts'
import type { Network } from './network.ts'
import type { Domain } from './props.ts'
import { IDLE_SECONDS, ORIGIN_KEEP_ALIVE_SECONDS } from './timing.ts'

export interface Edge {
  balancer: elb.ApplicationLoadBalancer
  listener: elb.ApplicationListener
  /** The name that browsers use, over TLS. */
  host: string
  /** The dashboard's way to the sync servers. */
  syncUrl: string
}

/** CloudFront keeps these for 10 s, whatever the cache policy says. */
const CACHED_ERRORS = [400, 403, 404, 405, 414, 500, 501, 502, 503, 504]

const LOGS_HOLD_TOKENS = 'Access logs record query strings, where y-websocket clients put their tokens.'

function behindCloudFront(scope: Construct, balancer: elb.ApplicationLoadBalancer, { vpc }: Network): Edge {
  // CloudFront's prefix list has another id in each region, which takes a look-up. So the rule is open, and what keeps
  // strangers out is that the balancer has no public address.
  const listener = balancer.addListener('Http', { port: 80, open: true })
  acknowledge(balancer, {
    EC23: 'The balancer is internal: only the VPC and its CloudFront origin have a route to it.',
  })
  const distribution = new cloudfront.Distribution(scope, 'Distribution', {
    comment: scope.node.path.slice(-128),
    defaultBehavior: {
      origin: VpcOrigin.withApplicationLoadBalancer(balancer, {
        // The name must be unique in the account, across regions.
        vpcOriginName: `${Names.uniqueResourceName(balancer, { maxLength: 40 })}-${Stack.of(scope).region}`,
        protocolPolicy: cloudfront.OriginProtocolPolicy.HTTP_ONLY,
        readTimeout: Duration.seconds(IDLE_SECONDS),
        keepaliveTimeout: Duration.seconds(ORIGIN_KEEP_ALIVE_SECONDS),
      }),
      viewerProtocolPolicy: cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
      allowedMethods: cloudfront.AllowedMethods.ALLOW_ALL,
      cachePolicy: cloudfront.CachePolicy.CACHING_DISABLED,
      // With Host and Origin, from which the dashboard tells its own pages and that its cookie must be Secure.
      originRequestPolicy: cloudfront.OriginRequestPolicy.ALL_VIEWER,
      compress: false,
    },
    errorResponses: CACHED_ERRORS.map((httpStatus) => ({ httpStatus, ttl: Duration.seconds(0) })),
  })
  // A VPC origin can be made only once the internet gateway is attached, which the public routes wait for.
  distribution.node.addDependency(
    listener,
    ...vpc.publicSubnets.map((subnet) => subnet.internetConnectivityEstablished),
  )
  acknowledge(distribution, {
    CFR1: 'Which countries may connect is for the app to decide.',
    CFR2: 'A firewall sees no WebSocket message; the servers check tokens and bound every client.',
    CFR3: LOGS_HOLD_TOKENS,
    CFR4: "With CloudFront's own certificate the lowest TLS version cannot be set. A domain gets TLS 1.2 or later.",
  })
  const host = distribution.distributionDomainName
  return { balancer, listener, host, syncUrl: `http://${balancer.loadBalancerDnsName}` }
}

function atDomain(scope: Construct, balancer: elb.ApplicationLoadBalancer, domain: Domain): Edge {
  const { name, hostedZone } = domain
  const certificate =
    domain.certificate ??
    new Certificate(scope, 'Certificate', { domainName: name, validation: CertificateValidation.fromDns(hostedZone) })
  const listener = balancer.addListener('Https', {
    port: 443,
    certificates: [certificate],
    sslPolicy: elb.SslPolicy.RECOMMENDED_TLS,
  })
  balancer.addRedirect()
  acknowledge(balancer, { EC23: 'This is the public address. Port 80 only redirects to TLS.' })
  if (hostedZone) {
    const target = RecordTarget.fromAlias(new LoadBalancerTarget(balancer))
    new ARecord(scope, 'Record', { zone: hostedZone, recordName: `${name}.`, target })
  }
  return { balancer, listener, host: name, syncUrl: `https://${name}` }
}

export function createEdge(scope: Construct, network: Network, domain: Domain | undefined): Edge {
  // Named apart, since a balancer that changes between the two is replaced, with its listeners.
  const balancer = new elb.ApplicationLoadBalancer(scope, domain ? 'PublicBalancer' : 'Balancer', {
    vpc: network.vpc,
    internetFacing: domain !== undefined,
    vpcSubnets: domain ? { subnetType: SubnetType.PUBLIC, onePerAz: true } : network.inner,
    idleTimeout: Duration.seconds(IDLE_SECONDS),
    dropInvalidHeaderFields: true,
  })
  acknowledge(balancer, { ELB2: LOGS_HOLD_TOKENS })
  return domain ? atDomain(scope, balancer, domain) : behindCloudFront(scope, balancer, network)
}
