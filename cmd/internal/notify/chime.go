package notify

import (
	"encoding/binary"
	"math"
)

// chime returns the built-in sound as a WAV file: two soft bell notes, a fourth apart.
func chime() []byte {
	const (
		rate    = 22050 // samples a second
		samples = rate * 8 / 10
	)
	bell := func(hertz, t float64) float64 {
		if t < 0 {
			return 0
		}
		attack := min(t/0.005, 1) // a sudden start would click
		phase := 2 * math.Pi * hertz * t
		return attack * (math.Sin(phase)*math.Exp(-7*t) + 0.25*math.Sin(2*phase)*math.Exp(-14*t))
	}

	le := binary.LittleEndian
	wav := le.AppendUint32([]byte("RIFF"), 36+2*samples)
	wav = le.AppendUint32(append(wav, "WAVEfmt "...), 16)
	wav = le.AppendUint16(le.AppendUint16(wav, 1), 1)         // PCM, one channel
	wav = le.AppendUint32(le.AppendUint32(wav, rate), 2*rate) // samples and bytes a second
	wav = le.AppendUint16(le.AppendUint16(wav, 2), 16)        // bytes and bits a sample
	wav = le.AppendUint32(append(wav, "data"...), 2*samples)
	for i := range samples {
		t := float64(i) / rate
		fade := min(float64(samples-i)/(rate/10), 1)
		wav = le.AppendUint16(wav, uint16(int16(0.25*math.MaxInt16*fade*(bell(659.26, t)+bell(880, t-0.14)))))
	}
	return wav
}
