export type { Domain, SymphonyProps } from './props.ts'
export type { Size } from './sizes.ts'
export { Symphony } from './symphony.ts'
