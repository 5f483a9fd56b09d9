package brief

import (
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage"
)

// cacheTimeout is how long a note about the cache waits for the session's lock.
const cacheTimeout = time.Second

// guardColdCache notes the cache of a resumed session, and stops a typed prompt
// that a cold cache makes dear. It reports whether it has answered the hook.
func guardColdCache(call hook.Invocation, event claudecode.Event) (answered bool) {
	var err error
	switch event.Name {
	case "SessionStart":
		err = noteResumedCache(call, event)
	case "UserPromptSubmit":
		answered, err = stopColdPrompt(call, event)
	}
	state.LogFault(call.Env, "brief", err)
	return answered
}

// noteResumedCache stores what a resume says of the cache, because the status
// line's payloads say nothing of it until the first reply.
func noteResumedCache(call hook.Invocation, event claudecode.Event) error {
	tokens := call.Payload.Get("context_tokens").Int()
	if tokens <= 0 {
		return nil
	}
	const year = 365 * 24 * 60 * 60 // seconds
	now := call.Env.Now()
	idle := time.Duration(min(max(call.Payload.Get("seconds_since_last_response").Int(), 0), year)) * time.Second
	return session.Update(call.Env, event.SessionID, cacheTimeout, func(record *session.Record) error {
		cache := record.Cache
		// The client knows whether it has expired, and that tells the two lifetimes apart.
		expired := call.Payload.Get("prompt_cache_likely_expired").Bool()
		if expired != (idle >= cache.Lifetime()) {
			cache.Short = expired
		}
		left := cache.Lifetime() - idle
		if expired {
			left = min(left, 0)
		} else if left <= 0 {
			left = cache.Lifetime()
		}
		record.Cache = cache.Update(now.Add(left), cache.Short, tokens, now)
		return nil
	})
}

func stopColdPrompt(call hook.Invocation, event claudecode.Event) (stopped bool, err error) {
	env, gate, now := call.Env, call.Config.Gate, call.Env.Now()
	if event.AgentID != "" || !claudecode.Attended(env) || !policy.MayStopPrompt(gate, call.Payload.Get("prompt").Str) {
		return false, nil
	}
	record, _ := session.Read(env, event.SessionID) // an unreadable record stops nothing
	if !record.Cache.Cold(now) {
		return false, nil
	}
	store := usage.Open(env, call.Config)
	snap := store.Read(usage.Query{Event: &event})
	reply, _ := transcript.LastReply(event.Transcript) // without one, the record stands
	cold := gatestore.ColdCache(store, record, reply, now)
	if snap.OffSubscription || !cold.Stops(gate) || !justTyped(env, event.SessionID, reply.At) {
		return false, nil
	}
	// Without this note, Enter would be stopped again and again.
	err = session.Update(env, event.SessionID, cacheTimeout, func(record *session.Record) error {
		record.Cache.Stopped = now.UTC()
		return nil
	})
	if err != nil {
		return false, err
	}
	return true, claudecode.StopPrompt(env.Out, cold.Reason(snap))
}

// justTyped reports whether the person has sent a prompt in the last moments
// that is not answered yet. The client notes that while it starts the hook, so
// this looks a few times. Where the client keeps no such note, the prompt's
// text has decided.
func justTyped(env host.Env, sessionID string, lastReply time.Time) bool {
	const (
		moments = 5 * time.Second
		looks   = 10
		pause   = 30 * time.Millisecond
	)
	for range looks {
		at, listed := claudecode.LastTyped(env, sessionID)
		if !listed || env.RealNow().Sub(at).Abs() < moments && at.After(lastReply) {
			return true
		}
		env.Sleep(pause)
	}
	return false
}
