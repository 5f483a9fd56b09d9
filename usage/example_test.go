package usage_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// A program can look at the user's budget before it starts something large.
func ExampleCurrent() {
	snap, err := usage.Current()
	if err != nil {
		log.Fatal(err)
	}
	if limit, known := snap.Binding(); known && limit.Zone >= pace.Orange {
		fmt.Println("not now:", limit)
	}
}

func ExampleNewSnapshot() {
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	snap := usage.NewSnapshot(config.Config{}, now,
		usage.Reading{Key: usage.FiveHour, Used: 80, ResetsAt: now.Add(2 * time.Hour), At: now},
		usage.Reading{Key: usage.SevenDay, Used: 30, ResetsAt: now.Add(72 * time.Hour), At: now})

	limit, _ := snap.Binding()
	fmt.Println(limit)
	fmt.Println(limit.Zone, "and", limit.Outlook())
	// Output:
	// 5-hour limit 80% used, 60% of the window gone, resets 14:00 (in 2h00m)
	// orange and runs out about 13:02
}

// A status line of your own can record its payload, and any program can then read the figures.
func ExampleStore_Record() {
	home, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(home)
	env, _ := usage.System()
	// The example runs in a home of its own, at a fixed time.
	env.LookupEnv = func(name string) (string, bool) {
		value, set := map[string]string{"HOME": home, "USERPROFILE": home}[name]
		return value, set
	}
	env.Now = func() time.Time { return time.Unix(1798200000, 0).UTC() }

	status := usage.ParseStatus([]byte(`{"session_id": "example",
		"rate_limits": {"five_hour": {"used_percentage": 42, "resets_at": 1798208400}}}`))
	store := usage.Open(env, config.Load(env))
	if err := store.Record(usage.Query{Status: &status}); err != nil {
		fmt.Println(err)
	}

	fmt.Println(store.Read(usage.Query{}).Limits[0])
	// Output: 5-hour limit 42% used, 53% of the window gone, resets 14:20 (in 2h20m)
}

func ExampleLimit_Room() {
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	reading := usage.Reading{Key: usage.FiveHour, Used: 40, ResetsAt: now.Add(75 * time.Minute), At: now}
	limit := usage.NewSnapshot(config.Config{}, now, reading).Limits[0]

	fmt.Println(limit.Room(pace.Orange), "points until orange")
	fmt.Println("40 more would be", limit.Plus(40).Zone)
	// Output:
	// 35 points until orange
	// 40 more would be orange
}
