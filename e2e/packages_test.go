//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

var allPackages = flag.Bool("packages", false, "make the packages with packaging/build, and try every kind, not npm's alone")

const (
	earlierRelease, laterRelease = "1.0.0", "1.1.0"
	stampFile                    = ".claude/skills/glidepath/hooks/program.js"
)

// An installWay is two scripts, in which $VERSION is the release and $URL serves its dist
// folder. get fetches a release, and setUp follows it only the first time.
type installWay struct{ get, setUp string }

func installWays() map[string]installWay {
	all := map[string]installWay{
		"npx": {
			get:   `[ $VERSION = ` + earlierRelease + ` ] || { npx --yes glidepath@$VERSION status && rm -r ~/.npm; }`,
			setUp: `npx --yes glidepath@$VERSION install --no-poll && rm -r ~/.npm`,
		},
		"npm": {`npm install --global --prefix ~/root/usr glidepath@$VERSION`, `glidepath install --no-poll`},
	}
	if *allPackages {
		name := "$URL/glidepath_linux_" + runtime.GOARCH
		all["deb"] = installWay{
			`mkdir -p ~/root && curl -fsSo ~/it.deb ` + name + `.deb &&
				PATH=$PATH:/usr/sbin:/sbin dpkg --root ~/root --force-not-root --log ~/dpkg.log --install ~/it.deb`,
			`glidepath install --no-poll`,
		}
		all["script"] = installWay{`curl -fsS $URL/install.sh | GLIDEPATH_RELEASE_URL=$URL sh`, `glidepath install --no-poll`}
		all["version_manager"] = installWay{
			`rm -rf ~/versions && mkdir -p ~/versions/$VERSION && curl -fsS ` + name + `.tar.gz | tar -xzC ~/versions/$VERSION`,
			`glidepath install --no-poll`,
		}
	}
	return all
}

func TestPackages(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	for _, version := range []string{earlierRelease, laterRelease} {
		if err := makePackages(filepath.Join(dist, version), version); err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(releases(dist))
	t.Cleanup(server.Close)

	for name, w := range installWays() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := scenes.NewStage(t, scenes.Bare)
			settings := s.Read(".claude/settings.json")
			withoutGo(t, s.Lab)
			s.Setenv("npm_config_registry", server.URL+"/registry/")
			script := func(version, text string) {
				s.Run("env", "VERSION="+version, "URL="+server.URL+"/"+version, "sh", "-c", text)
			}
			script(earlierRelease, w.get+" && "+w.setUp)
			wantRelease(t, s.Lab, earlierRelease)

			limit := lab.FiveHour(10, twoHours).Metered(0.01)
			s.API.SetLimits(limit)
			s.API.On("BEGIN", scenes.Agents(2))
			s.API.On("ONE-MORE", lab.Call(lab.Agent("count the files")))
			s.OnceStarted(2, 3, func() { s.API.SetLimits(limit.At(98)) })
			session := s.Start()
			session.Say("BEGIN")
			session.Await(`2 agents wait`, `5h .* 98%`)
			session.AwaitIdle()
			session.Say("ONE-MORE")
			s.API.Await("budget policy")
			session.AwaitIdle()

			script(laterRelease, w.get)
			session.Chat()
			wantRelease(t, s.Lab, laterRelease)
			s.AwaitWaiting(2)
			s.Reset()
			s.Eventually("both agents to report", func() bool {
				reports := s.API.Requests("<task-notification>")
				return len(reports) > 0 && strings.Count(reports[len(reports)-1].Text, "<result>FINISHED") == 2
			})
			if _, repeated := s.Progress(); repeated > 0 || len(s.API.Agents()) != 2 {
				t.Errorf("%d agents ran, and %d requests were repeated", len(s.API.Agents()), repeated)
			}
			session.AwaitIdle()
			session.Chat()
			session.Await(`5h .* 0%`)
			session.Quit()
			wantIn(t, "doctor", s.Glidepath("doctor"), "glidepath "+laterRelease, "All is well")

			wantALaterPluginLeftAlone(t, s.Lab)
			s.Glidepath("uninstall")
			left := s.Run("sh", "-c", `cd && find .claude .local/share -ipath '*glidepath*' 2>/dev/null; true`)
			if got := s.Read(".claude/settings.json"); got != settings || left != "" {
				t.Errorf("uninstall left\n%s\nand the settings\n%s", left, got)
			}
		})
	}
}

// withoutGo gives the lab a PATH with Node and the folders that the ways install into, but neither Go nor glidepath.
func withoutGo(t *testing.T, l *lab.Lab) {
	t.Helper()
	dirs := []string{"root/usr/bin", ".local/bin", "versions/" + earlierRelease, "versions/" + laterRelease, "node"}
	for i := range dirs {
		dirs[i] = l.Path(dirs[i])
	}
	l.Write("node/go", "#!/bin/sh\nexit 127\n") // some machines have one in /usr/bin
	for _, name := range []string{"node", "npm", "npx"} {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		l.Run("ln", "-s", program, l.Path("node"))
	}
	l.Setenv("PATH", strings.Join(dirs, ":")+strings.TrimPrefix(l.Getenv("PATH"), l.Bin))
}

// wantRelease waits until the plugin is of a release, and checks that Claude Code starts
// that release's fast program, with no Node in between. It runs no command that would see to that.
func wantRelease(t *testing.T, l *lab.Lab, version string) {
	t.Helper()
	l.Eventually("the plugin of "+version, func() bool { return strings.Contains(l.Read(stampFile), `release = "`+version+`"`) })
	program := strings.TrimSuffix(gjson.Get(l.Read(".claude/settings.json"), "statusLine.command").Str, " statusline")
	wantIn(t, "the plugin", l.Read(stampFile), `program = "`+program+`"`)
	wantIn(t, "the hooks' program", l.Run(program, "--version"), "glidepath-hook "+version)
	if !strings.HasPrefix(l.Read(program), "\x7fELF") {
		t.Errorf("%s is a script", program)
	}
}

func wantALaterPluginLeftAlone(t *testing.T, l *lab.Lab) {
	t.Helper()
	text := strings.Replace(l.Read(stampFile), `release = "`+laterRelease, `release = "1.10.0`, 1)
	l.Write(stampFile, text)
	if l.Glidepath("catch-up"); l.Read(stampFile) != text {
		t.Errorf("the plugin of 1.10.0 became\n%s", l.Read(stampFile))
	}
}

// makePackages fills a dist folder. For npm alone it does without GoReleaser, whose flags would have Go compile everything again.
func makePackages(dist, version string) error {
	cmd := exec.Command("../packaging/build", "--host", "--version", version, "--out", dist)
	if !*allPackages {
		var artifacts []map[string]string
		for _, name := range []string{"glidepath", "glidepath-hook"} {
			artifacts = append(artifacts, map[string]string{"type": "Binary", "goos": "linux", "goarch": runtime.GOARCH, "name": name, "path": filepath.Join(dist, name)})
		}
		list, _ := json.Marshal(artifacts)
		if err := errors.Join(lab.Build(dist, version), os.WriteFile(filepath.Join(dist, "artifacts.json"), list, 0o600)); err != nil {
			return err
		}
		cmd = exec.Command("node", "../packaging/npm/pack.mjs", version, dist)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// releases serves each version's dist folder, and an npm registry of the tarballs in them.
func releases(dist string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dist)))
	mux.HandleFunc("GET /registry/{name}", func(w http.ResponseWriter, r *http.Request) {
		versions := map[string]any{}
		for _, version := range []string{earlierRelease, laterRelease} {
			tarball := path.Join(version, "npm", r.PathValue("name")+"-"+version+".tgz")
			var manifest map[string]any
			text, _ := exec.Command("tar", "-xzOf", filepath.Join(dist, tarball), "package/package.json").Output()
			if json.Unmarshal(text, &manifest) != nil { // it is for another platform
				http.NotFound(w, r)
				return
			}
			manifest["dist"] = map[string]string{"tarball": "http://" + r.Host + "/" + tarball}
			versions[version] = manifest
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"name": r.PathValue("name"), "dist-tags": map[string]string{"latest": laterRelease}, "versions": versions})
	})
	return mux
}
