package upgrade

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/mod/semver"

	"github.com/glidepath/glidepath/internal/host"
)

// StampFile is the module of the installed plugin that holds its Stamp.
const StampFile = "hooks/program.js"

// mark opens the stamp of every release, and tells our folder from one of the user's.
const mark = "// Written by `glidepath install`, which replaces this folder's files."

// Stamp says which program an installed plugin belongs to.
type Stamp struct {
	// Program is the file that the mod starts.
	Program string
	// Release is the version that wrote the plugin. It is empty until all of the plugin is there.
	Release string
	// Origin is set if Program is a copy that install made, and names the glidepath that made it.
	Origin string
}

// PluginDir returns the folder of the plugin that goes with a settings file.
func PluginDir(settings string) string {
	return filepath.Join(filepath.Dir(settings), "skills", "glidepath")
}

// ReadStamp returns the stamp in a plugin's folder, and whether install wrote one there.
func ReadStamp(dir string) (s Stamp, found bool) {
	data, _ := host.ReadFile(filepath.Join(dir, StampFile), 16<<10)
	module, found := strings.CutPrefix(string(data), mark)
	if !found {
		return Stamp{}, false
	}
	value := func(name string) gjson.Result {
		_, quoted, _ := strings.Cut(module, "export const "+name+" = ")
		return gjson.Parse(quoted)
	}
	return Stamp{value("program").Str, value("release").Str, value("origin").Str}, true
}

// Module returns the text of StampFile.
func (s Stamp) Module() string {
	export := func(name, value string) string {
		quoted, _ := json.Marshal(value) // a string always marshals
		return fmt.Sprintf("export const %s = %s\n", name, quoted)
	}
	return mark + "\n" + export("program", s.Program) + export("release", s.Release) + export("origin", s.Origin)
}

// Newer reports whether version a is known to be later than b. A build without a
// version is neither later nor earlier than any other.
func Newer(a, b string) bool {
	return semver.IsValid("v"+b) && semver.Compare("v"+a, "v"+b) > 0
}
