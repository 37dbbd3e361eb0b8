/** What every library's tsdown.config.js starts from. Private workspace packages are bundled from source. */
export const library = {
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'es2022',
  fixedExtension: false,
  sourcemap: true,
  dts: { oxc: true },
  logLevel: 'warn',
}
