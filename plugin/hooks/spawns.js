// Holds a call that starts agents, and a workflow's next agent, until glidepath has decided.
import { answerFor } from "./dialog.js"
import { attach } from "./engine.js"
import { holdCall, idle } from "./idle.js"
import { latestReplies } from "./requests.js"
import { collect, isWait, outbox, submit, sync } from "./steps.js"
import { openCalls, trace } from "./threads.js"

/** What glidepath reads of a call. It never gets a prompt. */
const callKeys = ["tool", "tool_use_id", "subagent_type", "model", "name", "skill", "to", "recipient"]

/** @param {import("claude-code").On} on */
export function registerSpawns(on) {
  // This comes before the PreToolUse hook, which passes what has been decided here.
  // With a pattern in place of the list, the client would send every tool call through the mod.
  on("tool.call", { tool: ["Agent", "Task", "Workflow", "SendMessage", "Skill"] }, async ($, e, next) => {
    attach($)
    const latest = latestReplies.get(e.agentId)
    // A reply's figures come with its end, which closely follows its last call.
    if (latest?.isStreaming) await Promise.race([latest.ended, $.clock.sleep(1000, { signal: next.signal }).catch(() => {})])
    if (latest && /^(Agent|Task)$/.test(e.tool)) latest.unseen--
    const call = Object.fromEntries(Object.entries(e).filter(([key]) => callKeys.includes(key)))
    const answer = answerFor(e, latest, next.signal)
    const entry = submit({ call, agentId: e.agentId, model: latest?.model }, () => ({ streaming: latest?.isStreaming, answer: answer()?.kind }))
    await holdCall($, entry.settled, next.signal)
    const order = collect(entry)
    if (order?.do === "refuse") return { deny: (order.text ?? "") + (answer()?.text ?? "") }

    openCalls.set(e.tool_use_id, { agentId: e.agentId, tool: e.tool, isDeferred: isWait(order) })
    const result = await next(order?.model ? Object.assign({}, e, { model: order.model }) : e).finally(() => openCalls.delete(e.tool_use_id))
    if (result.deny !== undefined || result.isError) {
      outbox.unused.push(e.tool_use_id)
      void sync()
      return result
    }
    return order?.text ? { ...result, context: [...(result.context ?? []), order.text] } : result
  })

  on("agent.spawn", async ($, e, next) => {
    if (!e.workflow) return trace(e, () => next(e)) // It has been through tool.call, or is the person's own doing.
    attach($)
    const entry = submit({ spawn: { ...e, prompt: undefined, description: undefined } }, () => ({}))
    await idle($, entry.settled, next.signal)
    const order = collect(entry)
    if (order?.do === "refuse") return { deny: order.text ?? "" }
    return trace(e, () => next(order?.model ? { ...e, model: order.model } : e))
  })
}
