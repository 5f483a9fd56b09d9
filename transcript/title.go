package transcript

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
)

const (
	// titleSpan is how many bytes Title reads at each end of a transcript. The
	// client repeats a title as a session goes on.
	titleSpan = 256 << 10
	maxTitle  = 200 // characters
	// maxTitleRow is the longest record that counts as a title, in bytes.
	maxTitleRow = 16 << 10
)

// Title returns the title that Claude Code shows for a session: the one that
// the user gave it, or else the one that the client made up. It is "" if there
// is none. Title reads at most 512 KB of the transcript, however long it is, and
// skips a record of more than 16 KB.
//
// A title is text from a conversation, and can hold any character.
func Title(path string) (string, error) {
	file, size, err := open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	titles := map[string]string{} // the latest, by its key
	rows := bufio.NewReaderSize(nil, maxTitleRow)
	for _, start := range slices.Compact([]int64{0, max(size-titleSpan, 0)}) {
		rows.Reset(io.NewSectionReader(file, start, titleSpan))
		for {
			row, _, err := rows.ReadLine() // the pieces of a longer row are not valid JSON
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return "", err
			}
			if key := titleKey(kindOf(row)); key != "" && gjson.ValidBytes(row) {
				titles[key] = strings.TrimSpace(gjson.GetBytes(row, key).Str)
			}
		}
	}
	// Newer clients also keep the user's title in a file of its own.
	own, _ := host.ReadFile(filepath.Join(strings.TrimSuffix(path, ".jsonl"), "custom-title.json"), maxMeta)
	title := []rune(cmp.Or(gjson.GetBytes(own, "customTitle").Str, titles["customTitle"], titles["aiTitle"], titles["summary"]))
	return string(title[:min(len(title), maxTitle)]), nil
}

// titleKey returns the key under which a type of record holds a title, or "".
func titleKey(kind string) string {
	switch kind {
	case "custom-title":
		return "customTitle"
	case "ai-title":
		return "aiTitle"
	case "summary": // what older clients made up
		return "summary"
	}
	return ""
}

// Locate returns the path of a session's transcript under a Claude Code config
// folder, or "" if there is none.
func Locate(configDir, session string) string {
	if strings.ContainsAny(session, `/\`) {
		return ""
	}
	projects := filepath.Join(configDir, "projects")
	folders, _ := os.ReadDir(projects) // what cannot be listed holds no transcript for us
	for _, folder := range folders {
		path := filepath.Join(projects, folder.Name(), session+".jsonl")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}
