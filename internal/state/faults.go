package state

import (
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

const (
	maxFaultLog     = 32 << 10 // bytes
	maxFaultMessage = 400      // characters
)

// Fault is a failure of a command that may not fail aloud.
type Fault struct {
	At      time.Time `json:"at"`
	Command string    `json:"command"`
	Message string    `json:"message"`
	Hint    string    `json:"hint,omitempty"`
}

// LogFault records err, if there is one, for doctor to show. A NewerError is
// left out: it would come with every redraw, and doctor finds those files itself.
func LogFault(env host.Env, command string, err error) {
	if err == nil || IsNewer(err) {
		return
	}
	message := []rune(text.Clean(err.Error()))
	_, hint := host.Explain(err)
	fault := Fault{env.Now().UTC(), command, string(message[:min(len(message), maxFaultMessage)]), hint}
	// There is nowhere left to report a log that cannot be written.
	if Append(In(env).Faults(), fault) == nil {
		_ = Trim(In(env).Faults(), maxFaultLog)
	}
}

// Faults returns the recent faults, oldest first.
func Faults(env host.Env) ([]Fault, error) { return Records[Fault](In(env).Faults()) }
