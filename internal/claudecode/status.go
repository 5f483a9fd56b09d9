package claudecode

import (
	"cmp"
	"time"

	"github.com/tidwall/gjson"
)

// Status is what the client hands a status line. A nil number is unknown.
type Status struct {
	SessionID, Transcript string
	Dir, Project          string
	Model, ModelName      string
	Effort                string
	CostUSD               *float64
	// APIMillis grows with each reply, so it tells a working session from an idle one.
	APIMillis *float64
	// CacheExpires is when the prompt cache goes cold.
	CacheExpires time.Time
	// CacheTokens is what must then be written again, or 0 if that is unknown.
	// CacheShort is set for a cache that lasts 5 minutes and not an hour.
	CacheTokens int64
	CacheShort  bool
	// SessionName is the name that the user or the client gave the session.
	SessionName string

	// NoReply is set before a session's first reply, as after /clear.
	NoReply bool
	// Replied is set if a reply has come since the last payload, and ReplyAge is
	// how long ago it ended. A mod knows these, and not APIMillis.
	Replied  bool
	ReplyAge time.Duration
	// RequestAge is how long ago the earliest of those replies was asked for, or 0 if that is unknown.
	RequestAge time.Duration
	// Tokens is the context fill. It is 0 after a compaction.
	Tokens *int64
	// Percent is Tokens over the auto-compact window, which the payload leaves
	// out. WindowSize is the model's window, and can be larger.
	Percent, WindowSize *float64

	// Limits repeat the session's last reply, however old that is.
	Limits []Figure
	// SpentUSD and SpendLimitUSD come from a gateway, in place of Limits.
	SpentUSD, SpendLimitUSD *float64
}

// Figure is a limit's use in percent, as a session reports it.
type Figure struct {
	Key      string
	Used     float64
	ResetsAt time.Time
}

// ParseStatus reads a status line's payload.
func ParseStatus(payload gjson.Result) Status {
	cost, context, limits := payload.Get("cost"), payload.Get("context_window"), payload.Get("rate_limits")
	cache := payload.Get("prompt_cache")
	s := Status{
		SessionID:     payload.Get("session_id").Str,
		Transcript:    payload.Get("transcript_path").Str,
		Dir:           cmp.Or(payload.Get("workspace.current_dir").Str, payload.Get("cwd").Str),
		Model:         cmp.Or(payload.Get("model.id").Str, payload.Get("model").Str),
		ModelName:     payload.Get("model.display_name").Str,
		Effort:        payload.Get("effort.level").Str,
		CostUSD:       Number(cost.Get("total_cost_usd")),
		APIMillis:     Number(cost.Get("total_api_duration_ms")),
		CacheExpires:  epoch(cache.Get("expires_at"), time.Second),
		CacheTokens:   cache.Get("recache_tokens_if_cold").Int(),
		CacheShort:    cache.Get("ttl").Str == "5m",
		SessionName:   payload.Get("session_name").Str,
		Percent:       Number(context.Get("used_percentage")),
		WindowSize:    Number(context.Get("context_window_size")),
		SpentUSD:      Number(limits.Get("spend_limit.used_usd")),
		SpendLimitUSD: Number(limits.Get("spend_limit.limit_usd")),
	}
	s.Project = cmp.Or(payload.Get("workspace.project_dir").Str, s.Dir)
	usage := context.Get("current_usage")
	s.NoReply = usage.Raw == "null"
	if usage.IsObject() {
		s.Tokens = new(int64)
		for _, part := range [...]string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"} {
			if count := Number(usage.Get(part)); count != nil && *count > 0 {
				*s.Tokens += int64(*count)
			}
		}
	}
	for _, key := range [...]string{"five_hour", "seven_day"} {
		limit := limits.Get(key)
		resetsAt, ok := ResetTime(limit.Get("resets_at"))
		if used := Number(limit.Get("used_percentage")); used != nil && ok {
			s.Limits = append(s.Limits, Figure{key, *used, resetsAt})
		}
	}
	return s
}

// ResetTime reads Unix seconds or an RFC 3339 time. Null is the zero time, that
// of a window that has not started; anything else is not ok.
func ResetTime(value gjson.Result) (t time.Time, ok bool) {
	if value.Type == gjson.String {
		t, _ = time.Parse(time.RFC3339, value.Str)
	} else {
		t = epoch(value, time.Second)
	}
	return t.UTC(), value.Type == gjson.Null || t.Unix() > 0 && t.Year() < 9999
}

// epoch reads a count of units since 1970, or returns the zero time.
func epoch(value gjson.Result, unit time.Duration) time.Time {
	millis := value.Num * float64(unit/time.Millisecond)
	if millis <= 0 || millis > 1e14 {
		return time.Time{}
	}
	return time.UnixMilli(int64(millis)).UTC()
}
