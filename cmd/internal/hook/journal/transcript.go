package journal

import (
	"bytes"
	"os"
	"time"

	"github.com/tidwall/gjson"
)

// turnStart returns when the transcript first has a turn, or the zero time. No hook
// tells of the start of a turn that a queued message opens.
func turnStart(transcript, turn string) time.Time {
	const tail = 8 << 20 // bytes
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return time.Time{}
	}
	file, err := os.Open(transcript)
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	data := make([]byte, min(info.Size(), tail))
	if _, err := file.ReadAt(data, info.Size()-int64(len(data))); err != nil {
		return time.Time{}
	}
	for row := range bytes.Lines(data) {
		if bytes.Contains(row, []byte(`"promptId":"`+turn+`"`)) {
			return gjson.GetBytes(row, "timestamp").Time()
		}
	}
	return time.Time{}
}
