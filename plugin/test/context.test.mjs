import assert from "node:assert/strict"
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { test } from "node:test"
import { pathToFileURL } from "node:url"
import { deferred, settle } from "./client.mjs"

const breakdown = {
  categories: [{ id: "system_tools", tokens: 9000 }, { id: "messages", tokens: 777 }],
  memoryFiles: [{ path: "/api/CLAUDE.md", type: "Project", tokens: 800, content: "SECRET" }],
  mcpTools: [
    { name: "mcp__my_wiki__ask", serverName: "my wiki", tokens: 300, isLoaded: false },
    { name: "mcp__jira__find", serverName: "jira", tokens: 200, isLoaded: true },
  ],
  agents: [{ agentType: "kit:reviewer", source: "plugin", tokens: 60 }],
  skills: { skillFrontmatter: [{ name: "deploy", source: "userSettings", tokens: 50 }, { name: "init", source: "built-in", tokens: 40 }] },
}

/** Loads a fresh context.js, ends some turns, and returns what it ran. The program never ends, so a turn that waited for it would hang. */
async function reports(t, turns, { env = {}, usage = async () => ({ context: { breakdown } }) } = {}) {
  const dir = mkdtempSync(join(tmpdir(), "mod"))
  t.after(() => rmSync(dir, { recursive: true }))
  cpSync(new URL("../hooks", import.meta.url), dir, { recursive: true })
  writeFileSync(join(dir, "package.json"), '{"type": "module"}')
  const { registerContext } = await import(pathToFileURL(join(dir, "context.js")))
  let handle
  registerContext((_event, _matcher, handler) => (handle = handler))
  const sent = []
  const $ = {
    session: { usage, cwd: async () => "/api/build" },
    process: { hookEnv: async () => ({ CLAUDE_PROJECT_DIR: "/api", ...env }), run: (_, { stdin }) => (sent.push(stdin), deferred().promise) },
  }
  for (const turn of turns) assert.equal(await handle($, turn, async () => "next"), "next")
  await settle()
  return sent
}

const named = (report) => JSON.parse(report).parts.map((part) => [part.kind, part.id ?? part.name.slice(0, 14), part.tokens].join(" "))

test("a session reports names and sizes, once", async (t) => {
  const sent = await reports(t, [{ agentId: "a" }, {}, {}])
  assert.equal(sent.length, 1)
  assert.equal(JSON.parse(sent[0]).cwd, "/api")
  assert.doesNotMatch(sent[0], /SECRET/)
  assert.deepEqual(named(sent[0]), [
    "fixed Claude Code's  9000", "memory /api/CLAUDE.md 800", "mcp my_wiki 300", "mcp jira 200", "plugin kit 60", "skill deploy 50", "fixed Claude Code's  40",
  ])
})

test("a tool that loads on demand takes no room", async (t) => {
  const usage = async () => ({ context: { breakdown: { ...breakdown, categories: [{ id: "mcp_tools_deferred", tokens: 300 }] } } })
  const [report] = await reports(t, [{}], { usage })
  assert.deepEqual(named(report).filter((part) => part.startsWith("mcp")), ["mcp jira 200"])
})

test("an agent's end, claude -p and a client with no breakdown report nothing", async (t) => {
  assert.deepEqual(await reports(t, [{ agentId: "a" }]), [])
  assert.deepEqual(await reports(t, [{}], { env: { CLAUDE_CODE_SESSION_ATTENDED: "0" } }), [])
  assert.deepEqual(await reports(t, [{}], { usage: async () => ({ context: {} }) }), [])
  assert.deepEqual(await reports(t, [{}], { usage: () => Promise.reject(new Error("no session")) }), [])
})
