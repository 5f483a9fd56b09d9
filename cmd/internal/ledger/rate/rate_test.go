package rate

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

func TestNonNegativeFindsTheOptimum(t *testing.T) {
	testkit.Check(t, func(rt *rapid.T) {
		numbers := func(name string, count int) []float64 {
			return rapid.SliceOfN(rapid.Float64Range(-3, 3), count, count).Draw(rt, name)
		}
		var left mat.SymDense
		left.SymRankK(priorPrecision(), 1, mat.NewDense(features, 6, numbers("rows", 6*features)))
		right := mat.NewVecDense(features, numbers("right", features))
		w := nonNegative(&left, right)
		var slope mat.VecDense
		slope.MulVec(&left, mat.NewVecDense(features, w[:]))
		slope.SubVec(&slope, right)
		for i, weight := range w {
			// The error cannot be made smaller by raising a weight, nor by lowering one that is above 0.
			if s := slope.AtVec(i); weight < 0 || s < -1e-2 || weight > leastWeight && math.Abs(s) > 1e-2 {
				rt.Fatalf("weight %d is %v, with a slope of %v", i, weight, s)
			}
		}
	})
}

func TestAFallIsToldFromAWrongClock(t *testing.T) {
	for name, c := range map[string]struct {
		figures []float64
		want    float64
	}{
		"a reset":                       {[]float64{0, 20, 40, 0, 7}, 47},
		"a larger plan":                 {[]float64{50, 60, 15, 16, 18}, 13},
		"a fall to a figure seen":       {[]float64{0, 10, 20, 40, 10, 12}, 42},
		"a reset and a slow climb back": {[]float64{0, 7, 0, 3, 6, 9}, 16},
		"a reset that is seen late":     {[]float64{0, 10, 30, 50, 60, 3, 8}, 65},
		"a machine whose clock is fast": {[]float64{0, 10, 20, 30, 10, 31, 20, 32}, 32},
	} {
		var readings []usage.Reading
		for i, used := range c.figures {
			at := testkit.Noon().Add(time.Duration(i) * time.Minute)
			readings = append(readings, usage.Reading{Key: usage.FiveHour, Used: used, At: at, ResetsAt: testkit.Noon().Add(time.Hour)})
		}
		var got float64
		for _, rise := range Follow(usage.FiveHour, readings).Rises {
			if !rise.Guess {
				got += rise.Points
			}
		}
		if got != c.want {
			t.Errorf("%s: got %v points, want %v", name, got, c.want)
		}
	}
}
