package model

import "testing"

func TestNames(t *testing.T) {
	for id, want := range map[string]struct {
		bare, family string
		claude       bool
	}{
		"claude-opus-5-6[1m]":                        {"opus-5-6", "opus", true},
		"us.anthropic.claude-opus-4-1-20250805-v1:0": {"opus-4-1", "opus", true},
		"anthropic/claude-sonnet-4.6":                {"sonnet-4-6", "sonnet", true},
		"claude-3-5-haiku@20241022":                  {"3-5-haiku", "haiku", true},
		"Fable":                                      {"fable", "fable", true},
		"claude-lyric-6":                             {"lyric-6", "lyric", true},
		"glm-5.1":                                    {"glm-5.1", "glm", false},
		"":                                           {"", "", false},
	} {
		if Bare(id) != want.bare || Family(id) != want.family || IsClaude(id) != want.claude {
			t.Errorf("%q is %q of the family %q, Claude: %v", id, Bare(id), Family(id), IsClaude(id))
		}
	}
}

func TestCheaper(t *testing.T) {
	if !Cheaper("haiku", "claude-sonnet-5-6") || !Cheaper("opus", "") || Cheaper("sonnet", "claude-haiku-4-5") || Cheaper("opus", "claude-opus-5") {
		t.Error("the families are out of order")
	}
}

func TestNameFitsItsRoom(t *testing.T) {
	for id, want := range map[string]string{
		"claude-opus-5-6": "Opus 5.6", "claude-sonnet-4-5-20250929[1m]": "Sonnet 4.5", "claude-3-5-haiku-20241022": "Haiku 3.5",
		"us.anthropic.claude-opus-4-1-20250805-v1:0": "Opus 4.1", "claude-sonnet-10-10-1": "Sonnet",
		"fable": "Fable", "gpt-4o": "gpt-4o", "": "",
	} {
		if got := Name(id, 12); got != want {
			t.Errorf("%q gives %q, want %q", id, got, want)
		}
	}
}
