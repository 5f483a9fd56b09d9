//go:build e2e

// Package e2e tests glidepath in the real Claude Code client:
//
//	go test -tags e2e -count=1 ./e2e
//
// Go's test cache does not see the programs that the tests build, hence the count.
package e2e

import (
	"os"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }
