package quota

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/text"
)

// A reply cannot make the store grow past this many limits at once.
const maxLimits = 16

// parseReply reads the usage endpoint's body. stored is what is stored, so that a
// cap which the reply no longer lists is reported as absent. ok is false for a
// body that reports no limit and no credits.
//
// Only keys that are known to be limits are read. The body also has code-named
// pools in the same shape, some of which sit at 100.
func parseReply(body []byte, source Source, at time.Time, saved []Reading) (r batch, ok bool) {
	if !json.Valid(body) {
		return r, false
	}
	reply := gjson.ParseBytes(body)
	// A key that maps to nil has a window but no figure: unknown, rather than absent.
	found := map[Key]*Reading{}
	take := func(key Key, window gjson.Result, figure string) {
		if key == "" || !window.IsObject() || found[key] != nil || len(found) >= maxLimits {
			return
		}
		found[key] = nil
		resetsAt, valid := claudecode.ResetTime(window.Get("resets_at"))
		if used := claudecode.Number(window.Get(figure)); used != nil && valid {
			found[key] = &Reading{Key: key, Used: denoise(*used), ResetsAt: resetsAt, At: at, Source: source}
		}
	}
	for _, key := range [...]Key{FiveHour, SevenDay, "seven_day_opus", "seven_day_sonnet", "seven_day_haiku", "seven_day_fable"} {
		take(key, reply.Get(string(key)), "utilization")
	}
	rows := reply.Get("limits")
	rows.ForEach(func(_, row gjson.Result) bool {
		take(rowKey(row), row, "percent")
		return true
	})
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if found[key] != nil {
			r.Readings = append(r.Readings, *found[key])
		}
	}
	r.Credits = parseCredits(reply, at)
	if len(r.Readings) == 0 && !r.Credits.shown() {
		return batch{}, false
	}

	r.Products = parseProducts(reply.Get("seven_day_breakdown.rows"))
	for _, limit := range append([]Reading{{Key: FiveHour}, {Key: SevenDay}}, saved...) {
		if _, listed := found[limit.Key]; !listed && (rows.IsArray() || reply.Get(string(limit.Key)).Raw == "null") {
			found[limit.Key] = nil
			r.Readings = append(r.Readings, Reading{Key: limit.Key, Absent: true, At: at, Source: source})
		}
	}
	return r, true
}

func rowKey(row gjson.Result) Key {
	switch row.Get("kind").Str {
	case "session":
		return FiveHour
	case "weekly_all":
		return SevenDay
	case "weekly_scoped":
		model := row.Get("scope.model")
		return capKey(cmp.Or(model.Get("display_name").Str, model.Get("id").Str))
	}
	return ""
}

// parseProducts returns an empty list, not nil, for a reply with none, which then replaces an older one.
func parseProducts(rows gjson.Result) []Product {
	products := []Product{}
	rows.ForEach(func(_, row gjson.Result) bool {
		name, percent := text.Name(cmp.Or(row.Get("display_name").Str, row.Get("key").Str)), claudecode.Number(row.Get("percent"))
		if name != "" && percent != nil && *percent >= 0 && *percent <= 100 {
			products = append(products, Product{name, *percent})
		}
		return len(products) < maxLimits
	})
	return products
}

// parseCredits reads extra_usage, or else spend, which repeats it. Both count
// in minor units. It returns nil for a reply that has neither key.
func parseCredits(reply gjson.Result, at time.Time) *Credits {
	extra, spend := reply.Get("extra_usage"), reply.Get("spend")
	if !extra.Exists() && !spend.Exists() {
		return nil
	}
	either := func(inExtra, inSpend string) gjson.Result {
		if value := extra.Get(inExtra); value.Type != gjson.Null {
			return value
		}
		return spend.Get(inSpend)
	}
	c := &Credits{At: at, Decimals: 2}
	if code := strings.ToUpper(either("currency", "used.currency").Str); len(code) == 3 && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		c.Currency = code
	}
	if places := claudecode.Number(either("decimal_places", "used.exponent")); places != nil && *places >= 0 && *places <= 8 {
		c.Decimals = int(*places)
	} else if slices.Contains([]string{"JPY", "KRW", "VND"}, c.Currency) {
		c.Decimals = 0
	}
	used := claudecode.Number(either("used_credits", "used.amount_minor"))
	if used == nil || *used < 0 {
		return c
	}
	c.Used = *used / math.Pow10(c.Decimals)
	if limit := claudecode.Number(either("monthly_limit", "limit.amount_minor")); limit != nil {
		c.Limit = new(*limit / math.Pow10(c.Decimals))
	}
	c.CanPay = either("is_enabled", "enabled").Type == gjson.True && !extra.Get("spend_limit_reached").Bool() &&
		extra.Get("credits_can_pay").Str != "no" && (c.Limit == nil || c.Used < *c.Limit)
	return c
}

// shown reports whether there is anything to say about credits.
func (c *Credits) shown() bool { return c != nil && (c.CanPay || c.Used > 0) }
