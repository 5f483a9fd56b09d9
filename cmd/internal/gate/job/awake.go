package job

import "github.com/glidepath/glidepath/internal/host"

// A wakeLock keeps the machine from going to sleep by itself, where the system has a way to.
type wakeLock struct{ unlock func() }

func (w *wakeLock) set(env host.Env, awake bool) {
	if awake && w.unlock == nil {
		w.unlock = stayAwake(env)
	} else if !awake && w.unlock != nil {
		w.unlock()
		w.unlock = nil
	}
}
