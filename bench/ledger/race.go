//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
)

// A contestant is one command, and what each of its runs took.
type contestant struct {
	name, home    string
	args          []string
	before, after func() error           // run untimed, if set
	check         func(out []byte) error // without it, the output goes to the null device
	quiet         bool                   // whether its warnings are expected

	wall, cpu, memory []float64
}

// race runs the contestants in turns, and prints each beside the first.
func race(field []*contestant, rounds int) error {
	syscall.Sync() // or the first run's own sync would wait for the generator's writes
	for range rounds {
		for _, c := range field {
			if err := c.run(); err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ttime\tratio\tCPU time\tratio\tpeak memory\tratio")
	for _, c := range field {
		fmt.Fprintf(table, "%s\t%.3f s\t%.3f\t%.3f s\t%.3f\t%.0f MB\t%.2f\n", c.name,
			rig.Median(c.wall), rig.Median(c.wall)/rig.Median(field[0].wall), rig.Median(c.cpu), rig.Median(c.cpu)/rig.Median(field[0].cpu),
			rig.Median(c.memory), rig.Median(c.memory)/rig.Median(field[0].memory))
	}
	return table.Flush()
}

func (c *contestant) run() error {
	if c.before != nil {
		if err := c.before(); err != nil {
			return err
		}
	}
	var out bytes.Buffer
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Env, cmd.Dir = []string{"HOME=" + c.home, "TZ=UTC"}, c.home
	if !c.quiet {
		cmd.Stderr = struct{ io.Writer }{os.Stderr} // no terminal, so no progress
	}
	if c.check != nil {
		cmd.Stdout = &out
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	c.wall = append(c.wall, time.Since(start).Seconds())
	c.cpu = append(c.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	c.memory = append(c.memory, rig.Megabytes(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
	var err error
	if c.check != nil {
		err = c.check(out.Bytes())
	}
	if err == nil && c.after != nil {
		err = c.after()
	}
	return err
}
