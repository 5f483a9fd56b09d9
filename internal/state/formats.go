package state

import (
	"strings"

	"github.com/glidepath/glidepath/internal/host"
)

// This file lists every format that has changed since it was first released,
// with its migrations. To change a format, append a migration to it. A key that
// is merely added, and whose absence means its zero value, needs none.

// original is the format of every file that has never changed.
var original = &Format{}

// checksummed is the original format for logs that nothing can write again.
var checksummed = &Format{Checksums: true}

// formats is for code that meets a file by its path.
func formats() []*Format {
	return []*Format{
		sessionFormat,
		gateFormat,
		jobFormat,
	}
}

var gateFormat = &Format{Pattern: "accounts/*/gate.json", Migrations: []Migration{func(o Object) {
	o.Rename("agents", "reservations")
	o.Each("reservations", func(reservation Object) { reservation.Rename("cleared", "judged") })
	o.Each("approvals", func(approval Object) { approval.Rename("gravity", "severity") })
	o.Rename("traffic", "costs")
}}}

var sessionFormat = &Format{Pattern: "sessions/*.json", Gather: gatherSession}

// gatherSession joins the two files in which the first release kept a session.
func gatherSession(path string) Object {
	read := func(kind string) Object {
		data, _ := host.ReadFile(strings.TrimSuffix(path, "json")+kind+".json", maxFile)
		return parseObject(data)
	}
	record, told := read("status"), read("told")
	if told != nil {
		if record == nil {
			record = Object{}
		}
		record["told"] = told
	}
	// That release did not store how a session pays.
	if record["gateway"] == true && record["subscribed"] != true {
		record["billing"] = "a gateway"
	}
	return record
}

// Version 1 stored neither a job's command nor its times, so such a job can be listed but not resumed.
var jobFormat = &Format{Pattern: "jobs/*.json", Migrations: []Migration{func(job Object) {
	job.Rename("lines", "notices")
	if at, stopped := job["stopped_at"]; stopped {
		job["started_at"], job["seen_at"] = at, at
	}
	job.Each("sessions", func(session Object) {
		if job["conversation"] == nil {
			job["conversation"], job["dir"] = session["id"], session["dir"]
		}
	})
}}}
