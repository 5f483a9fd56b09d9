package theme_test

import (
	"fmt"

	"github.com/glidepath/glidepath/usage/theme"
)

func ExampleNew() {
	const ascii, color = false, true
	fmt.Printf("%q\n", theme.New("default", ascii, color).Paint(theme.Orange, "80%"))
	fmt.Printf("%q\n", theme.Look{}.Paint(theme.Orange, "80%"))
	// Output:
	// "\x1b[38;5;166m80%\x1b[39m"
	// "80%"
}

// A colour of one's own outlasts a change of background.
func ExampleLook_With() {
	look := theme.New("default", false, true).With(theme.Red, "#ff0000").OnBackground(true)
	fmt.Println(look.Color(theme.Green), look.Color(theme.Red))
	fmt.Printf("%q\n", look.Paint(theme.Red, "97%"))
	// Output:
	// 41 #ff0000
	// "\x1b[38;2;255;0;0m97%\x1b[39m"
}
