// Command peak runs a program and prints its peak memory, as the system counts
// it, on stderr. A child's count starts at its parent's size, so the parent
// must be as small as this.
package main

import (
	"os"
	"syscall"
)

func main() {
	pid, err := syscall.ForkExec(os.Args[1], os.Args[1:], &syscall.ProcAttr{Env: syscall.Environ(), Files: []uintptr{0, 1, 1}})
	if err != nil {
		panic(err)
	}
	var usage syscall.Rusage
	if _, err := syscall.Wait4(pid, nil, 0, &usage); err != nil {
		panic(err)
	}
	print(usage.Maxrss)
}
