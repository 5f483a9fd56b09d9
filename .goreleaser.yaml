version: 2
project_name: glidepath

before:
  hooks:
    - mkdir -p completions
    - sh -c 'go run ./cmd/glidepath completion bash > completions/glidepath.bash'
    - sh -c 'go run ./cmd/glidepath completion zsh > completions/_glidepath'
    - sh -c 'go run ./cmd/glidepath completion fish > completions/glidepath.fish'
    - sh -c 'go run ./cmd/glidepath completion powershell > completions/glidepath.ps1'

builds:
  - &build
    id: glidepath
    binary: glidepath
    main: ./cmd/glidepath
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # install wires glidepath-hook only if its version is glidepath's.
    ldflags: ["-s -w -X github.com/glidepath/glidepath/internal/host.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: glidepath-hook
    binary: glidepath-hook
    main: ./cmd/glidepath-hook

archives:
  # No version in the name, so that a link to the latest release stays good.
  - name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README*, completions/*]

checksum:
  name_template: checksums.txt

release:
  github:
    owner: glidepath
    name: glidepath
  prerelease: auto
