//go:build e2e

package lab

import (
	"net/http"
	"strconv"
	"time"
)

// Limit is the state of one of the account's limits.
type Limit struct {
	Used   float64 // percent
	Resets time.Time
	header string // its name in a reply's headers; a model's cap has none
	name   string // its name at the usage endpoint, and in a refusal
	kind   string
	model  string
	each   float64 // what a request takes, if the limit is metered
}

// FiveHour is the 5-hour limit, with so much of its window left.
func FiveHour(used float64, left time.Duration) Limit {
	return Limit{Used: used, Resets: after(left), header: "5h", name: "five_hour", kind: "session"}
}

// Week is the weekly limit.
func Week(used float64, left time.Duration) Limit {
	return Limit{Used: used, Resets: after(left), header: "7d", name: "seven_day", kind: "weekly_all"}
}

// ModelWeek is the weekly cap of a model, such as "Opus". Only the usage endpoint reports it.
func ModelWeek(model string, used float64, left time.Duration) Limit {
	return Limit{Used: used, Resets: after(left), kind: "weekly_scoped", model: model}
}

// At returns the same window with another share used.
func (l Limit) At(used float64) Limit {
	l.Used = used
	return l
}

func after(left time.Duration) time.Time { return time.Now().Add(left).UTC().Truncate(time.Second) }

// setLimitHeaders reports limits as the Messages API does. A refusal is put down to the fullest.
func setLimitHeaders(header http.Header, limits []Limit, refused bool) {
	set := func(name, value string) { header.Set("anthropic-ratelimit-unified-"+name, value) }
	fullest := -1.0
	for _, limit := range limits {
		if limit.header == "" {
			continue
		}
		reset := strconv.FormatInt(limit.Resets.Unix(), 10)
		set(limit.header+"-utilization", strconv.FormatFloat(limit.Used/100, 'f', 4, 64))
		set(limit.header+"-reset", reset)
		if limit.Used > fullest {
			fullest = limit.Used
			set("representative-claim", limit.name)
			set("reset", reset)
			set("status", map[bool]string{false: "allowed", true: "rejected"}[refused])
		}
	}
}

// usageBody reports limits as the usage endpoint does: by name, and again as rows.
func usageBody(limits []Limit) object {
	body, rows := object{}, []object{}
	for _, limit := range limits {
		row := object{"kind": limit.kind, "percent": limit.Used, "resets_at": limit.Resets}
		if limit.model != "" {
			row["scope"] = object{"model": object{"display_name": limit.model}}
		} else {
			body[limit.name] = object{"utilization": limit.Used, "resets_at": limit.Resets}
		}
		rows = append(rows, row)
	}
	body["limits"] = rows
	return body
}
