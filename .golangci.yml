version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - forbidigo
    - gochecknoinits # every init is paid for on every status line
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usetesting
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep)$
          msg: only main touches the real machine; use Now, RealNow or Sleep of host.Env
        - pattern: ^os\.(Getenv|LookupEnv|Environ|Hostname|UserHomeDir|Stdin|Stdout|Stderr|Exit)$
          msg: only main touches the real machine; use host.Env, and return an error
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path: ^(cmd/glidepath(-hook)?/main\.go|internal/(host|testkit)/|bench/|e2e/|screenshots/)|_test\.go$

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
