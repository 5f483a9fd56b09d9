package host

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in a release build.
var version string

// Version returns the program's version, without a leading "v".
func Version() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); name == "" && ok {
		name = info.Main.Version
	}
	if name == "" || name == "(devel)" {
		return "dev"
	}
	return strings.TrimPrefix(name, "v")
}
