// Package screenshots makes the manual's pictures from the real programs:
//
//	go generate ./screenshots
//
// That needs resvg and the DejaVu fonts, and all that the tests in e2e need.
// Each test here is one subject; to remake only one, add -run to the command below.
package screenshots

//go:generate go test -tags e2e -count=1 . -update
