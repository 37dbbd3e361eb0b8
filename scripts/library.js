/** With source maps on, declarations are made to name a map too, although none is written for them. */
const noDeclarationMaps = {
  name: 'no-declaration-maps',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.fileName.endsWith('.d.ts')) file.code = file.code.replace(/^\/\/# sourceMappingURL=.*/m, '')
    }
  },
}

/** What every library's tsdown.config.js starts from. Private workspace packages are bundled from source. */
export const library = {
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'es2022',
  fixedExtension: false,
  sourcemap: true,
  // Only what index.ts exports is public, less the members that are marked @internal.
  dts: { entry: ['src/index.ts'], oxc: { stripInternal: true } },
  plugins: [noDeclarationMaps],
  // On a busy machine it warns of nothing but that.
  checks: { pluginTimings: false },
}
