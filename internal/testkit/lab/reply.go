//go:build e2e

package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
)

// Reply is what the model does with a request. The zero Reply says "ok".
type Reply struct {
	Text     string
	Tools    []Tool          // called in parallel
	Context  int             // tokens in the context; 20,000 unless set
	Refuse   bool            // a 429 instead, as when a limit is spent
	NoLimits bool            // the reply carries no figures
	Hold     <-chan struct{} // if set, the reply waits until it is closed
}

// Tool is a call of one of the client's tools.
type Tool struct {
	Name  string
	Input map[string]any
}

// Call is a reply that only calls tools.
func Call(tools ...Tool) Reply { return Reply{Tools: tools} }

// Agent starts a sub-agent on a prompt.
func Agent(prompt string) Tool {
	return Tool{Name: "Agent", Input: object{"description": prompt, "prompt": prompt}}
}

// Bash runs a command.
func Bash(command string) Tool { return Tool{Name: "Bash", Input: object{"command": command}} }

// With returns the call with one more input.
func (t Tool) With(name string, value any) Tool {
	t.Input = maps.Clone(t.Input)
	t.Input[name] = value
	return t
}

func (r Reply) write(w http.ResponseWriter, serial int64, model string, stream bool) {
	w.Header().Set("Request-Id", fmt.Sprint("req_", serial))
	w.Header().Set("Content-Type", "application/json")
	if r.Refuse {
		w.WriteHeader(http.StatusTooManyRequests)
		_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": "rate_limit_error", "message": "spent"}})
		return
	}

	var blocks []object
	stop := "end_turn"
	if r.Text != "" || r.Tools == nil {
		blocks = append(blocks, object{"type": "text", "text": cmp.Or(r.Text, "ok")})
	}
	for i, tool := range r.Tools {
		stop = "tool_use"
		blocks = append(blocks, object{
			"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", serial, i), "name": tool.Name, "input": tool.Input,
		})
	}
	message := object{
		"id": fmt.Sprint("msg_", serial), "type": "message", "role": "assistant", "model": model,
		"content": blocks, "stop_reason": stop,
		"usage": object{"input_tokens": 100, "cache_read_input_tokens": cmp.Or(r.Context, 20_000) - 100, "output_tokens": 200},
	}
	if stream {
		streamMessage(w, message, blocks)
	} else {
		_ = json.NewEncoder(w).Encode(message)
	}
}

// streamMessage sends a message as events, each block in one piece.
func streamMessage(w http.ResponseWriter, message object, blocks []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event string, data object) {
		data["type"] = event
		encoded, _ := json.Marshal(data)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, encoded)
	}
	end := object{"delta": object{"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
	message["content"], message["stop_reason"] = []object{}, nil
	send("message_start", object{"message": message})
	for i, block := range blocks {
		delta := object{"type": "text_delta", "text": block["text"]}
		if block["type"] == "tool_use" {
			input, _ := json.Marshal(block["input"])
			delta, block["input"] = object{"type": "input_json_delta", "partial_json": string(input)}, object{}
		} else {
			block["text"] = ""
		}
		send("content_block_start", object{"index": i, "content_block": block})
		send("content_block_delta", object{"index": i, "delta": delta})
		send("content_block_stop", object{"index": i})
	}
	send("message_delta", end)
	send("message_stop", object{})
}
