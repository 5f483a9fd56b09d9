package job

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/transcript"
)

const (
	// lastWordsSpan is how many bytes at the end of a transcript are searched.
	lastWordsSpan = 8 << 20
	maxLastWords  = 2000 // characters
)

// lastWords returns the last text of the model in a job: in its conversation if the
// command is the client itself, and otherwise in the latest session that has any.
func lastWords(env host.Env, job store.JobRecord) string {
	sessions := []string{job.Conversation}
	if _, isClient := clientArgs(job.Words()); !isClient {
		for _, c := range job.Clients {
			sessions = append(sessions, c.Session)
		}
	}
	for _, session := range slices.Backward(sessions) {
		if words := []rune(withoutSecrets(lastText(transcript.Locate(claudecode.Dir(env), session)), job.Words())); len(words) > 0 {
			return string(words[:min(len(words), maxLastWords)])
		}
	}
	return ""
}

func lastText(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	if size, err := file.Seek(0, io.SeekEnd); err == nil {
		_, _ = file.Seek(max(size-lastWordsSpan, 0), io.SeekStart) // failing that, nothing is read
	}
	tail, _ := io.ReadAll(io.LimitReader(file, lastWordsSpan))
	for _, row := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		if !bytes.Contains(row, []byte(`"type":"assistant"`)) {
			continue
		}
		// The client's own errors and the mod's texts look like replies, but took no tokens.
		record := gjson.ParseBytes(row)
		if record.Get("type").Str == "assistant" && !record.Get("isSidechain").Bool() && record.Get("message.usage.output_tokens").Int() > 0 {
			for _, block := range slices.Backward(record.Get("message.content.#.text").Array()) {
				if words := strings.TrimSpace(block.Str); words != "" {
					return words
				}
			}
		}
	}
	return ""
}

// withoutSecrets hides whatever a text repeats of a command that could be a key or a password:
// a long word, or a shorter one with both letters and digits.
func withoutSecrets(words string, command []string) string {
	const long, shorter = 20, 8
	isSeparator := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_+", r)
	}
	for _, word := range strings.FieldsFunc(strings.Join(command[1:], " "), isSeparator) {
		mixed := strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter)
		isASCII := !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
		if isASCII && (len(word) >= long || len(word) >= shorter && mixed) {
			words = strings.ReplaceAll(words, word, "***")
		}
	}
	return words
}

// lastModel returns the model that a job's conversation last used, whose cap may bind it, or "".
func lastModel(env host.Env, job store.JobRecord) string {
	reply, _ := transcript.LastReply(transcript.Locate(claudecode.Dir(env), job.Conversation))
	return reply.Model
}
