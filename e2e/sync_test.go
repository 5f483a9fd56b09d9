//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit/gen"
	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// Syncthing knows its one peer by address, and looks for nothing else.
const syncthingConfig = `<configuration version="36">
<folder id="glidepath" path="%[1]s" type="sendreceive" rescanIntervalS="1" fsWatcherEnabled="false">
  <device id="%[2]s"/><device id="%[3]s"/><minDiskFree unit="%%">0</minDiskFree><maxConflicts>10</maxConflicts>
</folder>
<device id="%[2]s"><address>tcp://127.0.0.1:%[4]d</address></device>
<device id="%[3]s"><address>tcp://127.0.0.1:%[5]d</address></device>
<gui enabled="false"/>
<options>
  <listenAddress>tcp://127.0.0.1:%[4]d</listenAddress>
  <globalAnnounceEnabled>false</globalAnnounceEnabled><localAnnounceEnabled>false</localAnnounceEnabled>
  <relaysEnabled>false</relaysEnabled><natEnabled>false</natEnabled><stunKeepaliveStartS>0</stunKeepaliveStartS>
  <urAccepted>-1</urAccepted><crashReportingEnabled>false</crashReportingEnabled><autoUpgradeIntervalH>0</autoUpgradeIntervalH>
  <startBrowser>false</startBrowser><reconnectionIntervalS>5</reconnectionIntervalS>
  <minHomeDiskFree unit="%%">0</minHomeDiskFree><setLowPriority>false</setLowPriority>
</options>
</configuration>`

// A syncedHome is a machine with a Syncthing of its own.
type syncedHome struct {
	*lab.Lab
	t            *testing.T
	name, device string
	port, pid    int
	truth        gen.Totals
}

func newSyncedHome(t *testing.T, name string, port int) *syncedHome {
	h := &syncedHome{Lab: lab.New(t), t: t, name: name, port: port}
	h.Config(fmt.Sprintf("[sync]\ndir = \"~/Sync\"\nmachine = %q\n", name))
	h.Run("syncthing", "generate", "--home", h.Path("syncthing"), "--no-default-folder", "--skip-port-probing")
	h.device = strings.TrimSpace(h.Run("syncthing", "serve", "--home", h.Path("syncthing"), "--device-id"))
	t.Cleanup(h.disconnect)
	return h
}

func (h *syncedHome) connect(peer *syncedHome) {
	h.Write("syncthing/config.xml", fmt.Sprintf(syncthingConfig, h.Path("Sync"), h.device, peer.device, h.port, peer.port))
	h.pid, _ = strconv.Atoi(strings.TrimSpace(h.Run("sh", "-c",
		`STMONITORED=yes syncthing serve --home ~/syncthing --no-browser --no-restart --no-upgrade >>~/syncthing/log 2>&1 & echo $!`)))
}

func (h *syncedHome) disconnect() {
	if h.pid > 0 {
		_ = syscall.Kill(h.pid, syscall.SIGTERM)
		h.Eventually("Syncthing to end", func() bool { return syscall.Kill(h.pid, 0) != nil })
		h.pid = 0
	}
}

// work adds sessions that end at a time, and returns their totals.
func (h *syncedHome) work(seed uint64, end time.Time, span time.Duration) gen.Totals {
	scratch := h.t.TempDir()
	truth, err := gen.Write(scratch, gen.Options{Bytes: 400e3, Sessions: 3, Agents: 1, Span: span, End: end, Seed: seed})
	if err == nil {
		err = filepath.WalkDir(scratch, func(path string, entry os.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				h.Write(".claude"+strings.TrimPrefix(path, scratch), h.Read(path))
			}
			return err
		})
	}
	if err != nil {
		h.t.Fatal(err)
	}
	return truth.Totals
}

func (h *syncedHome) report(by string) string {
	return h.Glidepath("report", "--by", by, "--since", "all", "--format", "json")
}

func TestTwoHomesJoinedBySyncthingAgree(t *testing.T) {
	t.Parallel()
	laptop, remote := newSyncedHome(t, "laptop", 22101), newSyncedHome(t, "remote", 22102)
	homes := []*syncedHome{laptop, remote}
	now, week := time.Now().Truncate(time.Second), lab.Week(0, 48*time.Hour)
	seed, used := uint64(0), 0.0
	// turn lets a machine work for a span, after which the weekly limit is 5 points higher.
	turn := func(h *syncedHome, span time.Duration) {
		now, seed, used = now.Add(10*time.Minute), seed+1, used+5
		added := h.work(seed, now, span)
		h.truth.Requests, h.truth.Output, h.truth.CacheRead = h.truth.Requests+added.Requests, h.truth.Output+added.Output, h.truth.CacheRead+added.CacheRead
		for _, each := range homes {
			each.Setenv("GLIDEPATH_NOW", now.Format(time.RFC3339))
		}
		h.API.SetLimits(week.At(used))
		h.Glidepath("refresh")
	}
	knowsAll := func(h *syncedHome) bool {
		report := h.report("machine")
		for _, each := range homes {
			got := gjson.Get(report, fmt.Sprintf(`rows.#(key==%q).[requests,output,cache_read]`, each.name)).Raw
			if got != fmt.Sprintf("[%d,%d,%d]", each.truth.Requests, each.truth.Output, each.truth.CacheRead) {
				return false
			}
		}
		return true
	}
	wantAgreement := func() {
		t.Helper()
		laptop.Eventually("the true totals on both machines", func() bool { return knowsAll(laptop) && knowsAll(remote) })
		for _, by := range []string{"machine", "account", "project", "session", "model", "agent", "day"} {
			if ours, theirs := laptop.report(by), remote.report(by); ours != theirs || gjson.Get(ours, "total.points").Float() < used-5.001 {
				t.Errorf("by %s, after a rise of %g, the laptop reports\n%s\nand the remote machine\n%s", by, used-5, ours, theirs)
			}
		}
		if ours, theirs := laptop.Glidepath("history", "--format", "csv"), remote.Glidepath("history", "--format", "csv"); ours != theirs {
			t.Errorf("the laptop's history is\n%s\nand the remote machine's\n%s", ours, theirs)
		}
	}

	laptop.connect(remote)
	remote.connect(laptop)
	turn(laptop, 72*time.Hour)
	turn(remote, 9*time.Minute)
	wantAgreement()

	remote.disconnect()
	turn(laptop, 9*time.Minute)
	turn(remote, 9*time.Minute)
	turn(laptop, 9*time.Minute)
	if knowsAll(laptop) || knowsAll(remote) {
		t.Error("figures got across while Syncthing was off")
	}
	remote.connect(laptop)
	wantAgreement()
	if said := remote.Try("", "glidepath", "doctor").Out; !strings.Contains(said, "laptop") {
		t.Errorf("doctor does not name the other machine:\n%s", said)
	}
}
