packages:
  - packages/*
  - dashboard
  - infra
  - loadtest

# These ship prebuilt binaries; their install scripts would only look for a compiler.
ignoredBuiltDependencies:
  - bufferutil
  - esbuild
