# packaging/build runs this. It first makes .cache/share, and afterwards the npm packages.
version: 2
project_name: glidepath
dist: dist

snapshot:
  version_template: "{{ .Env.GLIDEPATH_VERSION }}"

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
    files:
      - LICENSE
      - README.md
      - { src: .cache/share/completions/*, dst: completions }
      - { src: .cache/share/man/*, dst: man }

nfpms:
  - formats: [deb, rpm, apk]
    file_name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    description: &description Makes the usage limits of Claude Code last
    homepage: &homepage https://github.com/glidepath/glidepath
    maintainer: The glidepath authors <glidepath@users.noreply.github.com>
    license: MIT
    section: utils
    contents:
      - { src: LICENSE, dst: /usr/share/doc/glidepath/copyright }
      - { src: .cache/share/man/*, dst: /usr/share/man/man1/ }
      - { src: .cache/share/completions/glidepath.bash, dst: /usr/share/bash-completion/completions/glidepath }
      - { src: .cache/share/completions/glidepath.fish, dst: /usr/share/fish/vendor_completions.d/glidepath.fish }
      - { src: .cache/share/completions/_glidepath, dst: /usr/share/zsh/vendor-completions/_glidepath, packager: deb }
      - { src: .cache/share/completions/_glidepath, dst: /usr/share/zsh/site-functions/_glidepath, packager: rpm }
      - { src: .cache/share/completions/_glidepath, dst: /usr/share/zsh/site-functions/_glidepath, packager: apk }

homebrew_casks:
  - description: *description
    homepage: *homepage
    repository: { owner: glidepath, name: homebrew-tap, token: "{{ .Env.PACKAGES_TOKEN }}" }
    skip_upload: auto
    binary: glidepath
    # The programs are not notarised, so Gatekeeper would block them as they were downloaded.
    # GoReleaser's own hooks would write a postflight block, which Homebrew has deprecated.
    custom_block: |-
      binary "glidepath-hook"

      postflight_steps do
        on_macos do
          run "/usr/bin/xattr", args: ["-dr", "com.apple.quarantine", "{{ `{{staged_path}}` }}"]
        end
      end
    manpages: [man/glidepath.1] # packaging/build lists the others, since a cask takes no pattern
    completions:
      bash: completions/glidepath.bash
      zsh: completions/_glidepath
      fish: completions/glidepath.fish
    caveats: Run `glidepath install` once. Before you remove the cask, run `glidepath uninstall`.

scoops:
  - description: *description
    homepage: *homepage
    license: MIT
    repository: { owner: glidepath, name: scoop-bucket, token: "{{ .Env.PACKAGES_TOKEN }}" }
    directory: bucket
    skip_upload: auto

checksum:
  name_template: checksums.txt

release:
  github:
    owner: glidepath
    name: glidepath
  prerelease: auto
  extra_files:
    - glob: packaging/install.sh
