package dashboard

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	system "github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// A clientProcess is a running Claude Code, as it describes itself in sessions/<pid>.json.
type clientProcess struct {
	pid            int32
	sessionID, dir string
	busy           bool
	// pane is tmux's id for the pane that it runs in, such as "%3", or "".
	pane string
}

// processFiles lists those files under a config folder. A client that was killed leaves its file behind.
func processFiles(configDir string) (paths []string) {
	dir := filepath.Join(configDir, "sessions")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// readProcess reads one of the processFiles. It returns the zero value for a
// damaged file, and for one whose process id has gone to another program.
func readProcess(path string) clientProcess {
	data, _ := host.ReadFile(path, 1<<20)
	file := gjson.ParseBytes(text.Decode(data))
	p := clientProcess{pid: int32(file.Get("pid").Int()), sessionID: file.Get("sessionId").Str, dir: file.Get("cwd").Str, busy: file.Get("status").Str == "busy"}
	if target := file.Get("tmux").Str; strings.Contains(target, ".%") { // It has the form session:@window.%pane.
		p.pane = target[strings.LastIndex(target, "%"):]
	}
	if p.sessionID == "" || p.sessionID != filepath.Base(p.sessionID) || idWasReused(p.pid, file) {
		return clientProcess{}
	}
	return p
}

// idWasReused reports whether the process with an id is not the one that wrote a file.
func idWasReused(pid int32, file gjson.Result) bool {
	const tolerance = 2 * time.Second
	millis, err := (&process.Process{Pid: pid}).CreateTime()
	if err != nil {
		return false
	}
	created := time.UnixMilli(millis)
	if runtime.GOOS != "linux" {
		started := file.Get("startedAt").Int()
		return started > 0 && created.Sub(time.UnixMilli(started)) > tolerance
	}
	// On Linux a process's start moves when the clock is set, so compare the time since boot.
	const tick = 10 * time.Millisecond
	ticks := file.Get("procStart").Int()
	boot, err := system.BootTime()
	return err == nil && ticks > 0 && (created.Sub(time.Unix(int64(boot), 0))-time.Duration(ticks)*tick).Abs() > tolerance
}

// running reports whether the process is still there.
func (p clientProcess) running() bool {
	exists, _ := process.PidExists(p.pid)
	return exists && p.pid > 0 // Windows has a process 0
}
