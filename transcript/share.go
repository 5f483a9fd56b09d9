package transcript

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// share divides n tasks among the cores, and returns when all its workers have.
// Each ranges over the numbers of the tasks that fall to it.
func share(n int, worker func(tasks iter.Seq[int])) {
	var (
		taken   atomic.Int64
		workers sync.WaitGroup
	)
	tasks := func(yield func(int) bool) {
		for {
			if i := int(taken.Add(1)) - 1; i >= n || !yield(i) {
				return
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), maxReaders, n) - 1 {
		workers.Go(func() { worker(tasks) })
	}
	worker(tasks)
	workers.Wait()
}
