export {
  awsEnv,
  callDynamoDb,
  createBucket,
  putObject,
  readBucket,
  startDynalite,
  startMinio,
  startMoto,
} from './aws.ts'
export { awsTap, SERVER_ACTIONS } from './aws-calls.ts'
export { brokenTlsServer } from './broken-tls.ts'
export { type Certificate, loopbackCertificate } from './certificate.ts'
export { Child, type ChildOptions, type Exit, start } from './child.ts'
export {
  type Cluster,
  type ClusterDashboard,
  type ClusterOptions,
  type ClusterServer,
  type Routes,
  startCluster,
} from './cluster.ts'
export { answersOk } from './http.ts'
export { type OfficeProxy, officeProxy } from './office-proxy.ts'
export { freePort } from './ports.ts'
export { POSTGRES_PASSWORD, type PostgresService, postgresUrl, startPostgres } from './postgres.ts'
export { INSTALL_TIMEOUT_MS, type Program, requireProgram } from './programs.ts'
export { type TcpProxy, tcpProxy } from './proxy.ts'
export { type RabbitService, startRabbit } from './rabbitmq.ts'
export { type RedisOptions, type RedisService, startRedis } from './redis.ts'
export { type RedisClusterService, redisClusterProxy, startRedisCluster } from './redis-cluster.ts'
export { type Served, type ServeOptions, serve, symphony } from './serve.ts'
export type { Service } from './service.ts'
export { tcpTap } from './tap.ts'
export { tempDir } from './temp-dir.ts'
export { until } from './until.ts'
