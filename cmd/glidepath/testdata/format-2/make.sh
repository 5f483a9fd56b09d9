#!/usr/bin/env bash
# This is how ledger.db and the files in ../script/format-2.txtar were made. They are frozen, so do not run it again.
# It needs the programs of db902bf on the PATH, and an empty HOME.
set -eu
at() { export GLIDEPATH_NOW=2026-12-25T$1:00Z TZ=UTC; }
hook() { echo "{\"session_id\":\"aaaa1111\",\"cwd\":\"/srv/api\",\"prompt_id\":\"p1\",\"hook_event_name\":$2}" | glidepath $1; }
mod() { echo "{\"hook_event_name\":\"GlidepathMod\",\"v\":2,\"process\":\"$1\",\"session_id\":\"$2\",\"cwd\":\"/srv/docs\",\"steps\":[$3]}"; }
redraw() { # replies so far, and the two limits
	glidepath statusline <<<"{\"session_id\":\"aaaa1111\",\"cwd\":\"/srv/api\",\"model\":{\"id\":\"claude-opus-5-6\"},\"cost\":{\"total_api_duration_ms\":${1}000},
	\"rate_limits\":{\"five_hour\":{\"used_percentage\":$2,\"resets_at\":1798207200},\"seven_day\":{\"used_percentage\":$3,\"resets_at\":1798531200}}}"
}
reply() { # file, time, project, id, output, and more keys
	mkdir -p "$(dirname ~/.claude/projects/p/$1)"
	echo "{\"type\":\"assistant\",\"timestamp\":\"2026-12-25T$2:00Z\",\"cwd\":\"$3\",\"sessionId\":\"${1%%/*}\",${6-}\"message\":{\"id\":\"$4\",\"model\":\"claude-opus-5-6\",
	\"usage\":{\"input_tokens\":7,\"cache_creation_input_tokens\":300,\"cache_read_input_tokens\":9000,\"output_tokens\":$5}}}" | tr -d '\n\t' >>~/.claude/projects/p/$1.jsonl
	echo >>~/.claude/projects/p/$1.jsonl
}
mkdir -p ~/.claude ~/.config/glidepath
echo '{"oauthAccount": {"accountUuid": "made-up", "organizationUuid": "made-up", "organizationType": "claude_pro"}}' >~/.claude.json
printf 'layout = "compact"\n\n[poll]\nenabled = false\n\n[hold]\nkeep = 8\nmax = "12h"\n' >~/.config/glidepath/config.toml

at 11:40
glidepath install
hook 'journal record' '"SessionStart","source":"startup"'
redraw 1 40 30
at 11:41
hook 'journal record' '"UserPromptSubmit","prompt":"fix the login"'
hook 'journal record' '"PostToolUse","tool_name":"Edit","tool_use_id":"t1","tool_input":{"file_path":"/srv/api/login.go"}'
reply aaaa1111 11:42 /srv/api m1 20000
reply aaaa1111/subagents/agent-a1 11:44 /srv/api m2 10000 '"agentId":"a1","isSidechain":true,'
echo '{"agentType":"Explore"}' >~/.claude/projects/p/aaaa1111/subagents/agent-a1.meta.json
reply bbbb2222 11:46 /srv/docs m3 10000
at 11:50
redraw 2 62 34
hook brief '"UserPromptSubmit","prompt":"go on"'
hook gate '"PreToolUse","tool_name":"Agent","tool_use_id":"t2","tool_input":{"subagent_type":"general-purpose","prompt":"look"}'
hook 'journal record' '"Stop","last_assistant_message":"It is fixed."'
mod p2 bbbb2222 '{"id":"1","model":"opus"}' | glidepath run --keep week=70 --spend 5h=10 --until 13:00 -- glidepath gate || [ $? = 75 ]
glidepath allow 1h
glidepath refresh
