package config_test

import (
	"fmt"
	"log"

	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// A wrong value falls back to its default, and the rest of the file counts.
func ExampleParse() {
	cfg := config.Parse([]byte("layout = \"compact\"\nascii = 7\ncolors.red = 160\n"))
	fmt.Println(cfg.Layout, cfg.ASCII, cfg.Style(true).Color(theme.Red))
	fmt.Println(cfg.Problems)
	// Output:
	// compact false 160
	// [config.toml:2: ascii is 7, want true or false]
}

func ExampleSet() {
	file, err := config.Set("[gate]\nmode = \"ask\" # for now\n", "gate.mode", "enforce")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(file)
	// Output:
	// [gate]
	// mode = "enforce" # for now
}

func ExampleConfig_OrDefault() {
	cfg := config.Config{Layout: "line"}.OrDefault()
	fmt.Println(cfg.Layout, cfg.Zones.Policy, cfg.Zones.Red)
	// Output: line pace 10
}
