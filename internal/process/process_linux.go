package process

import (
	"bytes"
	"os"
	"strconv"
)

// startOf returns clock ticks since the machine booted.
func startOf(pid int) (start int64, running bool) {
	// The fields are counted from the end of the program's name, which can hold any character.
	const stateField, startField = 0, 19
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startField || string(fields[stateField]) == "Z" {
		return 0, false
	}
	start, err := strconv.ParseInt(string(fields[startField]), 10, 64)
	return start, err == nil
}
