// Shows who waits, gives the model its briefs, and answers the slash commands.
import { attach, engine } from "./engine.js"
import { idle } from "./idle.js"
import { latestReplies } from "./requests.js"
import { listeners, outbox, pending, session, sync } from "./steps.js"

const noAnswer = "the program does not answer, so agents are not guarded. `glidepath doctor` says why."

/** The program carries each of these out, in cmd/internal/gate/mod/commands.go. */
export const commands = {
  glidepath: "Show the budget, at no model call",
  "glidepath-go": "Let this session's waiting work go on, for 30 minutes or a given time",
  "glidepath-spare": "Have this session use only the budget that would otherwise expire, or end that",
}

/** @type {Map<string | undefined, string>} by agent */
let labels = new Map()
/** @type {string | undefined} */
let status
/** @type {string | undefined} */
let output
let hasWarned = false

/** @param {import("claude-code").On} on */
export function registerScreen(on) {
  listeners.push((response) => {
    for (const notice of response?.notices ?? []) engine.log(notice)
    for (const [thread, text] of Object.entries(response?.briefs ?? {})) void engine.tell(thread || undefined, text).catch(() => {})
    if (!response && !hasWarned) engine.log(noAnswer)
    hasWarned = !response
    output = response?.output ?? output

    if (response?.status !== status) engine.status(response?.status)
    status = response?.status

    const before = [...labels].join()
    labels = new Map([...pending.values()].flatMap(({ step, order }) => (order?.label && !step.call ? [[step.agentId, order.label]] : [])))
    if ([...labels].join() !== before) engine.redraw()
  })

  on("ui.render", { component: "AgentRow" }, async (_, e, next) => {
    const label = labels.get(e.props.id)
    return next(label ? { ...e, props: { ...e.props, label: `${label} · ${e.props.label}` } } : e)
  })

  on("command.run", { command: /^glidepath(-go|-spare)?$/ }, async ($, e, next) => {
    attach($)
    const isInTurn = latestReplies.has(undefined)
    output = undefined
    session.canAsk = true
    outbox.command = { name: e.command, args: e.args }
    await idle($, sync(), next.signal)
    if (!isInTurn) return { text: output ?? noAnswer, isTextDisplayOnly: true }
    // In the middle of a turn the client would give the text to the model, and not draw it.
    for (const row of (output ?? noAnswer).split("\n")) if (row.trim()) engine.log(row)
    return {}
  })
}
