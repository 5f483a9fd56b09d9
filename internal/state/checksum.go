package state

import (
	"bytes"
	"encoding/hex"
)

// A row of a log that is kept for good ends in a checksum of all that is before it:
//
//	{"v":1,"key":"five_hour","used":42,"sum":"5d0c11a7"}
//
// It is one more key to other programs. Rows from earlier releases have none.

const (
	sumKey    = `,"sum":"`
	sumLength = len(sumKey) + 8 + len(`"}`)
)

// appendSum appends the end of a row whose other bytes are start. The sum is FNV-1a,
// which notices every change to one byte, and needs no table that a hook would have to build.
func appendSum(to, start []byte) []byte {
	sum := uint32(2166136261)
	for _, b := range start {
		sum = (sum ^ uint32(b)) * 16777619
	}
	to = hex.AppendEncode(append(to, sumKey...), []byte{byte(sum >> 24), byte(sum >> 16), byte(sum >> 8), byte(sum)})
	return append(to, `"}`...)
}

// withSum adds the checksum to an encoded row.
func withSum(row []byte) []byte {
	start := row[:len(row)-len("}\n")]
	return append(appendSum(start, start), '\n')
}

// checkSum reports whether a row has a checksum, and whether that is right.
func checkSum(row []byte) (has, right bool) {
	row = bytes.Trim(row, " \r\n")
	end := len(row) - sumLength
	if end < 0 || !bytes.HasPrefix(row[end:], []byte(sumKey)) {
		return false, false
	}
	var room [sumLength]byte
	return true, bytes.Equal(row[end:], appendSum(room[:0], row[:end]))
}

// failsSum reports whether a row's checksum shows that it is damaged.
func failsSum(row []byte) bool {
	has, right := checkSum(row)
	return has && !right
}
