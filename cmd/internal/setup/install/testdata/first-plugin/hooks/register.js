// Hands glidepath what no hook can see: the limits of the reply that has only
// just come, and the agents inside a workflow. Every decision is glidepath's,
// and whatever goes wrong here lets the spawn go on.
import { program } from "./program.js"

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{ deny?: string, ask?: string, model?: string, notice?: string }} Reply */

const yes = "Go on"
const no = "Start no more"

/** Whether a question is on the screen. Parallel agents share its answer. */
let asking = false
/** The workflows whose notice has been shown. */
const noticed = new Set()

/**
 * @param {Engine} $
 * @param {object} news
 * @returns {Promise<Reply | undefined>} nothing after a fault
 */
async function tell($, news) {
  try {
    const payload = { hook_event_name: "GlidepathMod", v: 1, session_id: await $.session.id(), usage: await $.session.usage(), ...news }
    const env = await $.process.hookEnv()
    const { exitCode, stdout } = await $.process.run([program, "gate"], { stdin: JSON.stringify(payload), env, timeoutMs: 5000 })
    return exitCode === 0 ? JSON.parse(stdout || "{}") : undefined
  } catch {
    return undefined
  }
}

/**
 * @param {Engine} $
 * @param {object} spawn
 * @returns {Promise<Reply | undefined>}
 */
async function judge($, spawn) {
  let reply = await tell($, { spawn })
  while (reply?.ask && asking) {
    if (!(await tell($, { held: true }))) return undefined
    if (!asking) reply = await tell($, { spawn })
  }
  if (!reply?.ask) return reply
  asking = true
  const answer = await $.ui.ask(reply.ask, { header: "Budget", options: [yes, no] }).catch(() => no)
  reply = await tell($, { spawn, answer: answer === yes })
  asking = false
  return reply
}

/** @param {import("claude-code").On} on */
export function register(on) {
  on("session.measure", async ($, e, next) => {
    if (e.changed.includes("rateLimits")) await tell($, {})
    return next(e)
  })

  // This comes before the PreToolUse hook, which then judges on these limits.
  on("tool.call", { tool: /^(Agent|Task|Workflow|SendMessage|Skill)$/ }, async ($, e, next) => {
    await tell($, { replied: true })
    return next(e)
  })

  on("agent.spawn", async ($, e, next) => {
    const reply = await judge($, { ...e, prompt: undefined, description: undefined })
    if (reply?.notice && !noticed.has(e.workflow?.runId)) {
      noticed.add(e.workflow?.runId)
      $.ui.log(reply.notice)
    }
    if (reply?.deny) return { deny: reply.deny }
    return next(reply?.model ? { ...e, model: reply.model } : e)
  })
}
