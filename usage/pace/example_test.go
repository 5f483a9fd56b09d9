package pace_test

import (
	"fmt"
	"time"

	"github.com/glidepath/glidepath/usage/pace"
)

// The same use is tight early in a window, and calm near its end.
func ExampleLines_Zone() {
	lines := pace.Lines{Yellow: 70, Orange: 50, Red: 10}
	for _, left := range []float64{0.64, 0.25, 0.04} {
		fmt.Printf("70%% used with %.0f%% of the window left: cushion %.1f, %s\n", 100*left, pace.Cushion(70, left), lines.Zone(70, left))
	}
	// Output:
	// 70% used with 64% of the window left: cushion 37.5, orange
	// 70% used with 25% of the window left: cushion 60.0, yellow
	// 70% used with 4% of the window left: cushion 150.0, green
}

func ExampleWeek_Between() {
	office := pace.Week{Off: [7]bool{time.Saturday: true, time.Sunday: true}, From: 9 * time.Hour, To: 17 * time.Hour}
	friday := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	fmt.Println(office.Between(friday, friday.AddDate(0, 0, 3)))
	// Output: 8h0m0s
}
