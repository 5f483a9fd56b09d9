package claudecode

import (
	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
)

// Setting returns the value of a key in the user's own settings. A project's are not read.
func Setting(env host.Env, key string) gjson.Result {
	return readJSON(SettingsFiles(env, "")[0]).Get(key)
}
