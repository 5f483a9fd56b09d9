//go:build e2e

package lab

import (
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Client is a Session or a Host.
type Client interface {
	Say(text string)
	Screen() string
}

// Host is the client under a stand-in for an Agent SDK program, which allows every
// tool and answers no question. Out has the client's messages, one JSON object a row.
type Host struct {
	*Process
	input *json.Encoder
}

// Host starts the client as an Agent SDK program does.
func (l *Lab) Host(args ...string) *Host {
	l.t.Helper()
	return l.host("CLAUDE_CODE_ENTRYPOINT=sdk-ts", args)
}

// Editor starts the client as the extension for VS Code does: under a host, with a person attending.
func (l *Lab) Editor(args ...string) *Host {
	l.t.Helper()
	return l.host("CLAUDE_CODE_ENTRYPOINT=claude-vscode", args)
}

func (l *Lab) host(entryPoint string, args []string) *Host {
	l.t.Helper()
	reader, writer, err := os.Pipe()
	l.check(err)
	defer reader.Close()
	l.t.Cleanup(func() { _ = writer.Close() })
	args = append([]string{
		"claude", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--permission-prompt-tool", "stdio",
	}, args...)
	h := &Host{l.keep(l.start(reader, entryPoint, args...)), json.NewEncoder(writer)}
	h.send(object{"type": "control_request", "request_id": "1", "request": object{"subtype": "initialize"}})
	go h.allowTools()
	return h
}

// send writes a message. A client that has ended shows in what the test awaits next.
func (h *Host) send(message object) { _ = h.input.Encode(message) }

func (h *Host) allowTools() {
	for read := 0; !h.Ended(); time.Sleep(20 * time.Millisecond) {
		unread := h.Out()[read:]
		unread = unread[:strings.LastIndexByte(unread, '\n')+1]
		read += len(unread)
		for row := range strings.Lines(unread) {
			message := gjson.Parse(row)
			if tool := message.Get("request.tool_name").Str; tool != "" && tool != "AskUserQuestion" {
				h.send(object{"type": "control_response", "response": object{
					"subtype": "success", "request_id": message.Get("request_id").Str,
					"response": object{"behavior": "allow", "updatedInput": message.Get("request.input").Value()},
				}})
			}
		}
	}
}

// Say sends a prompt or a slash command.
func (h *Host) Say(text string) {
	h.send(object{"type": "user", "message": object{"role": "user", "content": text}})
}

// Screen returns all that the client has sent the host.
func (h *Host) Screen() string { return h.Out() }

// Await waits until the client has sent something that matches a regular expression.
func (h *Host) Await(pattern string) {
	h.lab.t.Helper()
	h.lab.Eventually(pattern+" from the client", func() bool { return matches(pattern, h.Out()) })
}
