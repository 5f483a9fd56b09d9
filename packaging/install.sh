#!/bin/sh
# Puts the latest release of glidepath into ~/.local/bin, on Linux or macOS. Run it again to upgrade.
#
#   GLIDEPATH_BIN_DIR       another folder for the two programs
#   GLIDEPATH_RELEASE_URL   another place that has the archives and checksums.txt
#
# Gatekeeper blocks only what a browser has marked as downloaded, and curl marks nothing.
set -eu

fail() {
	echo "error: $1" >&2
	exit 1
}

# All is in one function, so that a download of this script that is cut short runs nothing.
main() {
	url=${GLIDEPATH_RELEASE_URL:-https://github.com/glidepath/glidepath/releases/latest/download}
	bin=${GLIDEPATH_BIN_DIR:-$HOME/.local/bin}
	case $(uname -s) in
	Linux) system=linux sum=sha256sum ;;
	Darwin) system=darwin sum='shasum -a 256' ;;
	*) fail "this script is for Linux and macOS; on Windows, use npm or Scoop" ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) cpu=amd64 ;;
	aarch64 | arm64) cpu=arm64 ;;
	*) fail "there is no build for $(uname -m); \`go install\` makes one" ;;
	esac
	archive=glidepath_${system}_$cpu.tar.gz

	# The programs are unpacked beside their place, so that a rename can replace ones that are running.
	mkdir -p "$bin"
	work=$(mktemp -d "$bin/.glidepath-download-XXXXXX")
	trap 'rm -rf "$work"' EXIT
	trap 'exit 1' HUP INT TERM
	for file in checksums.txt "$archive"; do
		curl --fail --silent --show-error --location --connect-timeout 30 --speed-time 60 \
			--output "$work/$file" "${url%/}/$file" || fail "cannot download ${url%/}/$file"
	done
	got=$($sum <"$work/$archive")
	grep -qxF "${got%% *}  $archive" "$work/checksums.txt" || fail "$archive does not match checksums.txt, so nothing was installed"
	tar -xzf "$work/$archive" -C "$work" -o glidepath glidepath-hook
	version=$("$work/glidepath" --version)
	mv -f "$work/glidepath" "$work/glidepath-hook" "$bin"

	echo "Put $version into $bin."
	case :$PATH: in
	*:"$bin":*) echo "Unless this is an upgrade, now run: glidepath install" ;;
	*) echo "Add that folder to your PATH. Unless this is an upgrade, then run: glidepath install" ;;
	esac
}

main
