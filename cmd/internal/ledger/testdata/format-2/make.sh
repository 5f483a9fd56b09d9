#!/usr/bin/env bash
# This is how ledger.db was made. It is frozen, so do not run this again.
# It needs the glidepath of db902bf on the PATH, and an empty HOME. The transcripts are those of rig.month.
set -eu
mkdir -p ~/.claude/projects/p
echo '{"oauthAccount":{"accountUuid":"first"}}' >~/.claude.json
for session in $(seq 0 25); do
	count=25 step=3 project=/a/path/that/is/long/enough/to/fill/several/blocks/with/few/sessions/$session
	[ $session != 2 ] || count=400 step=0
	for ((i = 0; i < count; i++)); do
		printf '{"type":"assistant","timestamp":"%(%FT%TZ)T","cwd":"%s","sessionId":"s-%s","message":{"id":"%s","model":"claude-opus-5-6","usage":{"output_tokens":%d}}}\n' \
			$((1798200000 + 60 * ((session - 26) * 1440 + i * step))) $project $project $session-$i $((1000 * session + i + 1))
	done >~/.claude/projects/p/$session.jsonl
done
GLIDEPATH_NOW=2026-12-25T12:00:00Z glidepath report --since all
