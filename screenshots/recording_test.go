//go:build e2e

package screenshots

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/shot"
)

// A recording is screens, each with the time that it is shown for.
type recording struct {
	screens []string
	times   []time.Duration
}

func (r *recording) add(screen string, shown time.Duration) {
	if last := len(r.screens) - 1; last >= 0 && r.screens[last] == screen {
		r.times[last] = max(r.times[last], shown)
		return
	}
	r.screens, r.times = append(r.screens, screen), append(r.times, shown)
}

// save writes NAME.gif. Each frame holds only the part that differs from the one before.
func (r *recording) save(t *testing.T, scheme shot.Scheme, name string) {
	t.Helper()
	var frames []image.Image
	var bounds image.Rectangle
	for _, screen := range r.screens {
		frame, err := png.Decode(bytes.NewReader(render(t, scheme, screen, "1")))
		if err != nil {
			t.Fatal(err)
		}
		frames, bounds = append(frames, frame), bounds.Union(frame.Bounds())
	}
	palette := commonColors(frames)
	var film gif.GIF
	last := image.NewPaletted(image.Rectangle{}, palette)
	for i, frame := range frames {
		next := image.NewPaletted(bounds, palette) // in the commonest colour, which is the background
		draw.Draw(next, frame.Bounds(), frame, image.Point{}, draw.Over)
		var changed image.Rectangle
		for y := range bounds.Dy() {
			if row := next.Pix[y*next.Stride:][:next.Stride]; i == 0 || !bytes.Equal(row, last.Pix[y*last.Stride:][:last.Stride]) {
				changed = changed.Union(image.Rect(0, y, bounds.Dx(), y+1))
			}
		}
		if changed.Empty() {
			continue
		}
		film.Image, film.Delay = append(film.Image, next.SubImage(changed).(*image.Paletted)), append(film.Delay, int(r.times[i]/(10*time.Millisecond)))
		last = next
	}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &film); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(destination(t, name+".gif"), file.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

func commonColors(frames []image.Image) (palette color.Palette) {
	counts := map[color.Color]int{}
	for _, frame := range frames {
		for y := 0; y < frame.Bounds().Dy(); y += 3 {
			for x := range frame.Bounds().Dx() {
				if _, _, _, alpha := frame.At(x, y).RGBA(); alpha == 0xffff {
					counts[frame.At(x, y)]++
				}
			}
		}
	}
	colors := slices.SortedFunc(maps.Keys(counts), func(a, b color.Color) int { return counts[b] - counts[a] })
	return colors[:min(len(colors), 256)]
}
