//go:build e2e

package lab

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const week = 7 * 24 * time.Hour

// Limit is the state of one of the account's limits.
type Limit struct {
	Used   float64 // percent
	Resets time.Time
	header string // its name in a reply's headers; a model's cap has none
	name   string // its name at the usage endpoint, and in a refusal
	kind   string
	model  string
	length time.Duration
	each   float64 // what a request takes, if the limit is metered
}

// FiveHour is the 5-hour limit, with so much of its window left.
func FiveHour(used float64, left time.Duration) Limit {
	return Limit{Used: used, Resets: after(left), header: "5h", name: "five_hour", kind: "session", length: 5 * time.Hour}
}

// Week is the weekly limit.
func Week(used float64, left time.Duration) Limit {
	return Limit{Used: used, Resets: after(left), header: "7d", name: "seven_day", kind: "weekly_all", length: week}
}

// ModelWeek is the weekly cap of a model, such as "Opus". Only the usage endpoint reports it.
func ModelWeek(model string, used float64, left time.Duration) Limit {
	return Limit{Used: used, Resets: after(left), name: "seven_day_" + strings.ToLower(model), kind: "weekly_scoped", model: model, length: week}
}

// At returns the same window with another share used.
func (l Limit) At(used float64) Limit {
	l.Used = used
	return l
}

func after(left time.Duration) time.Time { return time.Now().Add(left).UTC().Truncate(time.Second) }

// setHeaders reports the account as the Messages API does. The headers for
// credits and for a model's cap are a guess that the client accepts.
func (a account) setHeaders(header http.Header, request Request, refused bool) {
	set := func(name, value string) { header.Set("anthropic-ratelimit-unified-"+name, value) }
	unix := func(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }
	binding := Limit{Used: -1}
	for _, limit := range a.limits {
		if limit.header != "" {
			set(limit.header+"-utilization", strconv.FormatFloat(limit.Used/100, 'f', 4, 64))
			set(limit.header+"-reset", unix(limit.Resets))
			if limit.Used > binding.Used {
				binding = limit
			}
		}
	}
	if request.Refused || request.Paid > 0 {
		binding = a.limits[a.spent(request.Model)]
	}
	if binding.name != "" {
		set("representative-claim", binding.name)
		set("reset", unix(binding.Resets))
		set("status", map[bool]string{false: "allowed", true: "rejected"}[refused || request.Paid > 0])
	}
	switch {
	case request.Paid > 0:
		set("overage-status", "allowed")
		set("overage-in-use", "true")
	case a.credits.Limit > 0 && refused:
		set("overage-status", "rejected")
		set("overage-disabled-reason", "out_of_credits")
	case a.credits.Limit > 0:
		set("overage-status", "allowed")
	}
}

// usageBody reports limits as the usage endpoint does: by name, and again as rows.
func (a account) usageBody() object {
	body, rows := object{}, []object{}
	for _, limit := range a.limits {
		row := object{"kind": limit.kind, "percent": limit.Used, "resets_at": limit.Resets}
		if limit.model != "" {
			row["scope"] = object{"model": object{"display_name": limit.model}}
		} else {
			body[limit.name] = object{"utilization": limit.Used, "resets_at": limit.Resets}
		}
		rows = append(rows, row)
	}
	body["limits"] = rows
	if c := a.credits; c.Limit > 0 {
		body["extra_usage"] = object{
			"is_enabled": c.Used < c.Limit, "monthly_limit": math.Round(100 * c.Limit), "used_credits": math.Round(100 * c.Used),
			"currency": "USD", "decimal_places": 2,
		}
	}
	return body
}
