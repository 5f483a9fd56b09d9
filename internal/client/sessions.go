package client

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// Session is a running client, as it describes itself in sessions/<pid>.json.
type Session struct {
	PID     int
	ID, Dir string
	Busy    bool
	// Pane is tmux's id for the pane it runs in, such as "%3", or "".
	Pane string
}

// SessionFiles lists the files of the sessions under a config folder. A client
// that was killed leaves its file behind.
func SessionFiles(configDir string) (paths []string) {
	dir := filepath.Join(configDir, "sessions")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// ReadSession reads one of the SessionFiles. It returns the zero Session for a
// damaged file, and for one whose process id has gone to another program.
func ReadSession(path string) Session {
	file := readJSON(path)
	s := Session{PID: int(int32(file.Get("pid").Int())), ID: file.Get("sessionId").Str, Dir: file.Get("cwd").Str, Busy: file.Get("status").Str == "busy"}
	if place := file.Get("tmux").Str; strings.Contains(place, ".%") { // session:@window.%pane
		s.Pane = place[strings.LastIndex(place, "%"):]
	}
	said, found := file.Get("procStart").Str, startTime(s.PID)
	if s.ID == "" || s.ID != filepath.Base(s.ID) || said != "" && found != "" && said != found {
		return Session{}
	}
	return s
}

// startTime returns when a process began, in the ticks of Linux, or "" on another system.
func startTime(pid int) string {
	const field = 22 - 3 // counted from the one after the program's name
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > field {
		return string(fields[field])
	}
	return ""
}

// Running reports whether the session's process is still there.
func (s Session) Running() bool {
	if s.PID <= 0 {
		return false
	}
	process, err := os.FindProcess(s.PID) // on Windows, this is the check
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return runtime.GOOS == "windows" || !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// Transcript returns the path of the session's transcript, which need not exist yet.
func (s Session) Transcript(configDir string) string {
	projects, name := filepath.Join(configDir, "projects"), s.ID+".jsonl"
	folders := []string{strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, s.Dir)}
	// A long path is shortened, and a session that has changed folder keeps its file.
	entries, _ := os.ReadDir(projects)
	for _, entry := range entries {
		folders = append(folders, entry.Name())
	}
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(projects, folder, name)); err == nil {
			return filepath.Join(projects, folder, name)
		}
	}
	return filepath.Join(projects, folders[0], name)
}
