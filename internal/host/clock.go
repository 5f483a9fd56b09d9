package host

import "time"

// Clock is a clock that runs.
type Clock interface {
	Now() time.Time
	Sleep(time.Duration)
}

// RealNow returns the time for deadlines and for the age of files. Unlike Now,
// it does not stand still under GLIDEPATH_NOW.
func (e Env) RealNow() time.Time {
	if e.RealClock != nil {
		return e.RealClock.Now()
	}
	return time.Now()
}

// Sleep pauses on the clock of RealNow.
func (e Env) Sleep(d time.Duration) {
	if e.RealClock != nil {
		e.RealClock.Sleep(d)
		return
	}
	time.Sleep(d)
}
