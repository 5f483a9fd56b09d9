package install

import (
	"slices"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
)

// HasAlerts reports whether the user's settings, or a project's, run the alert hook.
func HasAlerts(env host.Env, project string) bool {
	return slices.ContainsFunc(claudecode.SettingsFiles(env, project), func(path string) bool {
		_, doc, err := readSettings(path)
		return err == nil && self(env).wiring(doc, "alert") != nil
	})
}
