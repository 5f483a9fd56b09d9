//go:build unix

// Package packaging has the scripts that make glidepath's packages. The tests in
// e2e try the packages themselves.
package packaging

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestInstallScriptChecksWhatItDownloads(t *testing.T) {
	release, archive := testkit.NewMachine(t), "glidepath_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz"
	release.Write("glidepath", "#!/bin/sh\necho glidepath 1.1.0\n")
	release.Write("glidepath-hook", "hook")
	pack := exec.Command("sh", "-c", "chmod +x glidepath* && tar -czf - glidepath glidepath-hook | tee "+archive)
	pack.Dir = release.Home
	packed, err := pack.Output()
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(release.Home)))
	defer server.Close()

	for _, c := range []struct{ sums, folder, said string }{
		{fmt.Sprintf("%x  %s\n", sha256.Sum256(packed), archive), "/", "Put glidepath 1.1.0"},
		{fmt.Sprintf("%x  %s\n", sha256.Sum256(nil), archive), "", "does not match"},
		{fmt.Sprintf("%x  another.tar.gz\n", sha256.Sum256(packed)), "", "does not match"},
		{"", "", "does not match"},
		{"", "/missing", "cannot download"},
	} {
		release.Write("checksums.txt", c.sums)
		m := testkit.NewMachine(t)
		hook := m.Write("my bin/glidepath-hook", "old")
		m.Vars["PATH"], m.Vars["GLIDEPATH_RELEASE_URL"], m.Vars["GLIDEPATH_BIN_DIR"] = "/usr/bin:/bin", server.URL+c.folder, filepath.Dir(hook)
		cmd := exec.Command("/bin/sh", "install.sh")
		cmd.Env = m.Env().Environ()
		output, err := cmd.CombinedOutput()
		files, _ := os.ReadDir(filepath.Dir(hook))
		text, _ := os.ReadFile(hook)
		want := "false 1 old"
		if strings.HasPrefix(c.said, "Put") {
			want = "true 2 hook"
		}
		if got := fmt.Sprintf("%v %d %s", err == nil, len(files), text); got != want || !strings.Contains(string(output), c.said) {
			t.Errorf("%+v: got %s, want %s; it said:\n%s", c, got, want, output)
		}
	}
}
