package host

import (
	"errors"
	"fmt"
)

// An error is printed once, by main, in this form:
//
//	error: what is wrong, naming the file or value
//	hint: what to try
//
// The exit status is 2 for an error made by Usagef, and 1 for any other unless Exit gives one.

// ErrReported ends a command with status 1 when its output has already said why.
var ErrReported = errors.New("failed")

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

type hintedError struct {
	error
	hint string
}

func (e hintedError) Unwrap() error { return e.error }

// Usagef returns an error that blames the command line.
func Usagef(format string, args ...any) error {
	return Exit(2, fmt.Errorf(format, args...))
}

// Exit returns an error that ends the program with a status.
func Exit(status int, err error) error { return statusError{err, status} }

// Hint adds a next step to an error.
func Hint(err error, hint string) error {
	if err == nil {
		return nil
	}
	return hintedError{err, hint}
}

// Explain returns the exit status that an error calls for, and its hint if it has one.
func Explain(err error) (status int, hint string) {
	if hinted, ok := errors.AsType[hintedError](err); ok {
		hint = hinted.hint
	}
	if given, ok := errors.AsType[statusError](err); ok {
		return given.status, hint
	}
	return 1, hint
}
