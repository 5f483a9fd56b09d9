// Tells glidepath what the opening context is made of, so that `glidepath why` can
// name its parts. Only names and sizes are sent, and no model is called.
import { program } from "./program.js"

let asked = false

/** @param {import("claude-code").On} on */
export function registerContext(on) {
  // By the end of the first turn the MCP servers have connected. Nothing waits for the report.
  on("turn.complete", { reason: "answer" }, ($, e, next) => {
    if (!asked && !e.agentId) {
      asked = true
      void report($).catch(() => {})
    }
    return next(e)
  })
}

/** @param {import("claude-code").EngineInterface} $ */
async function report($) {
  const env = await $.process.hookEnv()
  // `claude -p` is about to exit, and would do so later.
  if (env.CLAUDE_CODE_SESSION_ATTENDED === "0") return
  const { breakdown } = (await $.session.usage({ breakdown: "summary" })).context
  if (!breakdown) return
  const stdin = JSON.stringify({ cwd: env.CLAUDE_PROJECT_DIR ?? (await $.session.cwd()), parts: partsOf(breakdown) })
  await $.process.run([program, "context"], { stdin, env, timeoutMs: 10_000, cwd: "/" })
}

/** @param {import("claude-code").ContextBreakdown} breakdown */
function partsOf({ categories, memoryFiles, mcpTools, agents, skills }) {
  const own = "Claude Code's own prompt and tools"
  // A tool that loads on demand takes no room until the model searches for it. Where none
  // does, the client still reports every tool as not loaded.
  const onDemand = categories.some((row) => row.id === "mcp_tools_deferred")
  const loaded = mcpTools.filter((tool) => tool.isLoaded || !onDemand)
  /** @type {(kind: string, name: string, source: string, plugin: string, tokens: number) => object} */
  const listed = (kind, name, source, plugin, tokens) => {
    if (source === "plugin") return { kind: "plugin", name: plugin, tokens }
    return /^(user|project|local)Settings$|^syncedSkills$/.test(source) ? { kind, name, tokens } : { kind: "fixed", name: own, tokens }
  }
  return [
    ...categories.filter((row) => row.id === "system_prompt" || row.id === "system_tools").map((row) => ({ kind: "fixed", name: own, tokens: row.tokens })),
    ...memoryFiles.map((file) => ({ kind: file.type === "Managed" ? "fixed" : "memory", name: file.path, tokens: file.tokens })),
    ...loaded.map((tool) => ({ kind: "mcp", name: tool.serverName, id: tool.name.split("__")[1], tokens: tool.tokens })),
    ...agents.map((agent) => listed("agent", agent.agentType, agent.source, agent.agentType.split(":")[0], agent.tokens)),
    ...(skills?.skillFrontmatter ?? []).map((skill) => listed("skill", skill.name, skill.source, skill.pluginName ?? skill.name.split(":")[0], skill.tokens)),
  ]
}
