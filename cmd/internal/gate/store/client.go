package store

import (
	"os"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// Requests that a client reported this long ago have ended, or the client has.
const inFlightLife = 2 * time.Minute

// Client is what the plugin in one client process has pending and in flight.
// Far from a line it has no file.
type Client struct {
	// Waiting is read by package usage, for every view.
	Waiting  usage.Waiting `json:"waiting,omitzero"`
	InFlight int           `json:"in_flight,omitempty"`
	Steps    []policy.Step `json:"steps,omitempty"`
	// Reason says why the steps wait.
	Reason string `json:"reason,omitempty"`
}

func clientFile(store *usage.Store, process string) state.File {
	return store.Dir().Client(state.Name(process) + ".json")
}

// ReadClient returns what was last stored of a client process.
func ReadClient(store *usage.Store, process string) Client {
	c, _ := state.Read[Client](clientFile(store, process))
	return c
}

// WriteClient stores a client's state, or removes its file if there is none to store.
func WriteClient(store *usage.Store, process string, c Client) error {
	if c.InFlight == 0 && len(c.Steps) == 0 {
		return state.Remove(clientFile(store, process))
	}
	return state.Write(clientFile(store, process), c)
}

// TouchClient shows that a client is still there.
func TouchClient(store *usage.Store, process string) error {
	return os.Chtimes(clientFile(store, process).Path, time.Time{}, time.Now())
}

// OthersInFlight counts the requests that the account's other clients have under way.
func OthersInFlight(store *usage.Store, process string) (requests int) {
	for _, name := range state.TouchedWithin(store.Dir().Clients(), inFlightLife) {
		if file := store.Dir().Client(name); file != clientFile(store, process) {
			c, _ := state.Read[Client](file)
			requests += c.InFlight
		}
	}
	return requests
}
