export { createDashboard, type DashboardOptions } from './server/dashboard.ts'
export { type RunningDashboard, type StartOptions, startDashboard } from './server/start.ts'
