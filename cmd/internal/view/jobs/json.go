package jobs

import (
	"math"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage"
)

type document struct {
	Version int     `json:"version"`
	Jobs    []entry `json:"jobs"`
}

// An entry is an item for programs. What does not apply or is unknown is null. docs/jobs.md lists the keys.
type entry struct {
	ID         string                `json:"id"`
	Kind       string                `json:"kind"`
	State      gatestore.JobState    `json:"state"`
	Reason     *string               `json:"reason"`
	Unfinished bool                  `json:"unfinished"`
	Folder     *string               `json:"folder"`
	Session    *string               `json:"session"`
	StartedAt  *string               `json:"started_at"`
	EndedAt    *string               `json:"ended_at"`
	Until      *string               `json:"waits_until"`
	Worked     *float64              `json:"worked_seconds"`
	Waited     float64               `json:"waited_seconds"`
	Points     map[usage.Key]float64 `json:"points"`
	Spare      bool                  `json:"spare"`
	Resume     *string               `json:"resume"`
	LastWords  string                `json:"last_words,omitempty"`
}

func entryOf(item job.Item) entry {
	orNull := func(s string) *string {
		if s == "" {
			return nil
		}
		return &s
	}
	e := entry{
		ID: item.ID, Kind: "job", State: item.State, Reason: orNull(item.Reason), Unfinished: item.Unfinished,
		Folder: orNull(item.Dir), Session: orNull(item.Session), Spare: item.Spare,
		StartedAt: page.Stamp(item.StartedAt), EndedAt: page.Stamp(item.EndedAt), Until: page.Stamp(item.Until),
		Worked: page.Figure(item.Worked.Round(time.Second).Seconds(), !item.IsSession), Waited: item.Waited.Round(time.Second).Seconds(),
	}
	if !item.IsLive() {
		e.Resume = orNull(item.GoOn())
	}
	if item.IsSession {
		e.Kind = "session"
	}
	if len(item.Points) > 0 {
		e.Points = item.Points
		for key, points := range e.Points {
			e.Points[key] = math.Round(points*100) / 100
		}
	}
	return e
}

// PrintJSON writes the whole list for programs.
func PrintJSON(env host.Env, items []job.Item) error {
	entries := make([]entry, len(items))
	for i, item := range items {
		entries[i] = entryOf(item)
	}
	return page.WriteJSON(env.Out, document{page.JSONVersion, entries})
}

// PrintOneJSON writes a list of one item, with the model's last words.
func PrintOneJSON(env host.Env, item job.Item) error {
	e := entryOf(item)
	if !item.IsSession {
		record, err := gatestore.ReadJob(env, item.ID)
		if err != nil {
			return err
		}
		e.LastWords = record.LastWords
	}
	return page.WriteJSON(env.Out, document{page.JSONVersion, []entry{e}})
}
