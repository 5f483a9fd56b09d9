package limitname

import "testing"

func TestParse(t *testing.T) {
	for want, names := range map[string][]string{
		"five_hour":           {"5h", "5H", "five_hour", "five-hour", " 5-hour ", "Five Hour"},
		"seven_day":           {"week", "Week", "weekly", "7d", "seven_day", "seven-day"},
		"seven_day_opus":      {"opus", "Opus", "seven_day_opus", "week-opus", "weekly Opus"},
		"seven_day_fable_5_2": {"Fable 5.2", "seven_day_fable_5_2"},
		"seven_day_saga":      {"seven_day_saga"},
		"":                    {"", "day", "month", "weak", "5", "saga", "opus=3", "week_\x1b[2J"},
	} {
		for _, name := range names {
			if got, ok := Parse(name); got != want || ok != (want != "") {
				t.Errorf("%q: got %q, %v; want %q", name, got, ok, want)
			}
		}
	}
}

func TestACapIsFoundWithoutItsVersion(t *testing.T) {
	limits := []string{"five_hour", "seven_day_fable_5", "seven_day_opus_4", "seven_day_opus"}
	for key, want := range map[string]string{
		"seven_day_fable": "seven_day_fable_5", "seven_day_opus": "seven_day_opus", "seven_day_haiku": "seven_day_haiku", "seven_day": "seven_day",
	} {
		if got := Among(limits, key); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
}
