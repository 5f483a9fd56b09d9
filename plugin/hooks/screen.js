// Shows who waits, and serves the slash command that lets them go.
import { attach, engine } from "./engine.js"
import { idle } from "./idle.js"
import { listeners, news, pending, sync } from "./steps.js"

const noAnswer = "the program does not answer, so agents are not guarded. `glidepath doctor` says why."

/** @type {Map<string | undefined, string>} by agent */
let labels = new Map()
/** @type {string | undefined} */
let status
/** @type {string | undefined} */
let released
let hasWarned = false

/** @param {import("claude-code").On} on */
export function registerScreen(on) {
  listeners.push((reply) => {
    for (const notice of reply?.notices ?? []) engine.log(notice)
    if (!reply && !hasWarned) engine.log(noAnswer)
    hasWarned = !reply
    released = reply?.released ?? released

    if (reply?.status !== status) engine.status(reply?.status)
    status = reply?.status

    const before = [...labels].join()
    labels = new Map([...pending.values()].flatMap(({ step, order }) => (order?.label && !step.call ? [[step.agentId, order.label]] : [])))
    if ([...labels].join() !== before) engine.redraw()
  })

  on("ui.render", { component: "AgentRow" }, async (_, e, next) => {
    const label = labels.get(e.props.id)
    return next(label ? { ...e, props: { ...e.props, label: `${label} · ${e.props.label}` } } : e)
  })

  on("command.run", { command: "glidepath-go" }, async ($, _, next) => {
    attach($)
    released = undefined
    news.events.push("release")
    await idle($, sync(), next.signal)
    return { text: released ?? noAnswer, isTextDisplayOnly: true }
  })
}
