package job

import (
	"os"
	"os/signal"

	"github.com/glidepath/glidepath/internal/host"
)

func catchSignals(to chan<- os.Signal) { signal.Notify(to, os.Interrupt) }

// passOn has nothing to hand over, since the console sends Ctrl-C to the command itself.
func passOn(*os.Process, os.Signal) (ends bool) { return true }

func exitStatus(ended *os.ProcessState) int { return ended.ExitCode() }

func repeatInterrupt(host.Env, *os.ProcessState) {}
