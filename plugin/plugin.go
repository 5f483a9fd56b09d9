// Package plugin is glidepath's plugin for Claude Code: a thin mod, and a skill
// for planning. The program carries it, so that install can lay it down.
package plugin

import "embed"

// Files is what the client loads.
//
//go:embed .claude-plugin/plugin.json README.md hooks skills
var Files embed.FS
