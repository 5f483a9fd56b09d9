// Package tui is the dashboard: several views of a budget, made first for a
// 36-column pane. It draws what a Source hands it and computes no zone of its own.
//
// Run shows it in a terminal, and Frame draws one view into a string. Package
// [github.com/glidepath/glidepath/tui/demo] has a Source of made-up data.
//
//	Source ─► commands ─► model.Update ─► header, page in a viewport, footer
//
// Each view is a page: a small model in a file of its own, with its own keys.
// Pages share one common value, which holds the data and the styles.
//
// The history and the spend are loaded apart from the live data, so that
// neither can hold up a frame. No frame is wider or taller than its screen, and
// text from outside is cleaned where it is drawn.
package tui
