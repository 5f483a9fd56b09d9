package install

import (
	"path/filepath"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/state"
)

// begin waits for any other install or uninstall, and removes what a killed one
// left in some folders. The caller calls end when it is done.
func (r *runner) begin(dirs ...string) (end func()) {
	done := r.waitFor("another install to end")
	end, err := userfile.Lock(r.env)
	done()
	if err != nil {
		return func() {} // a state folder that cannot be written is reported when the backup fails
	}
	for _, dir := range append(dirs, state.In(r.env).Backups(), filepath.Dir(r.env.ConfigFile()), copyDir(r.env)) {
		userfile.RemoveUnfinished(dir)
	}
	return end
}
