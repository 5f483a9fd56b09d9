package claudecode

import "github.com/tidwall/gjson"

// ParseModUsage reads what the client tells a mod of a session's usage, as the
// status line's payload that would say the same.
func ParseModUsage(session string, usage gjson.Result) Status {
	s := Status{
		SessionID: session,
		NoReply:   usage.Get("context").IsObject() && !usage.Get("context.tokens").Exists(),
	}
	for _, limit := range usage.Get("rateLimits").Array() {
		key, used := limit.Get("kind").Str, Number(limit.Get("percentUsed"))
		if resetsAt, ok := ResetTime(limit.Get("resetsAt")); ok && used != nil && (key == "five_hour" || key == "seven_day") {
			s.Limits = append(s.Limits, Figure{key, *used, resetsAt})
		}
	}
	return s
}
