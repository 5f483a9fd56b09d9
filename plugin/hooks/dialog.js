// Shows glidepath's one question, and takes it down when its reason has passed or nobody answers.
import { engine, runnerHere } from "./engine.js"
import { isWaitName, pause, waitNamed } from "./idle.js"
import { latestReplies } from "./requests.js"
import { listeners, outbox, pending, session, sync } from "./steps.js"
import { noteAnswer } from "./threads.js"

/** @typedef {import("glidepath").Question} Question */
/** @typedef {import("./requests.js").LatestReply} LatestReply */
/** @typedef {{ kind: string, text?: string }} Answer text is what the person typed in place of a choice */

/** @type {{ question: Question, closed: Promise<void>, close: () => void } | undefined} */
let dialog

/**
 * A tool call that may be asked about.
 * @typedef {object} Call
 * @property {string | undefined} agentId
 * @property {Pick<LatestReply, "answer">} shared where its answer goes
 * @property {import("./engine.js").Runner} run runs a task as a part of its handler
 * @property {AbortSignal} signal
 */
/** @type {Map<string, Call>} by tool call */
const calls = new Map()
/** @type {Set<string | undefined>} the threads that have been handed a typed text, and have made no call since */
const afterText = new Set()

/**
 * Returns a function that gives a call's answer once it has one. The calls of one reply share it,
 * but for a Workflow call, which has a question of its own.
 * @param {import("claude-code").ToolCall} e
 * @param {LatestReply | undefined} latest
 * @param {AbortSignal} signal
 */
export function answerFor(e, latest, signal) {
  /** @type {Pick<LatestReply, "answer">} */
  const shared = (e.tool !== "Workflow" && latest) || {}
  if (!shared.answer && afterText.delete(e.agentId)) shared.answer = { kind: "after text" }
  calls.set(e.tool_use_id, { agentId: e.agentId, shared, run: runnerHere(), signal })
  return () => shared.answer
}

/** @param {string} id a step's */
const callOf = (id) => calls.get(pending.get(id)?.step.call?.tool_use_id ?? "")

/**
 * The replies that have made some steps' calls.
 * @param {string[]} ids
 */
const repliesOf = (ids) => [...new Set(ids.flatMap((id) => (pending.get(id)?.step.call && latestReplies.get(pending.get(id)?.step.agentId)) || []))]

/**
 * Returns the person's answer, or nothing if the question could not be shown or was taken down.
 * @param {Question} question
 * @returns {Promise<Answer | undefined>}
 */
async function show({ text, choices }) {
  try {
    const label = await engine.ask(text, choices.map(([label]) => label))
    const kind = choices.find((choice) => choice[0] === label)?.[1]
    return kind ? { kind } : label.trim() ? { kind: "text", text: label } : undefined
  } catch (error) {
    // The client rejects a question for many reasons, and only these words mean Esc.
    return /doesn't want to proceed/.test(String(error)) ? { kind: "no" } : undefined
  }
}

/**
 * Shows a question as a part of one of its calls. The client runs none of the mod's handlers
 * for a question from outside any handler, so such a question could not be taken down.
 * @param {Question} question
 * @param {Call} asker
 */
async function ask(question, asker) {
  let [isMoot, takeDown] = [false, () => {}]
  /** @type {Promise<void>} */
  const closed = new Promise((resolve) => (takeDown = resolve))
  dialog = { question, closed, close: () => ((isMoot = true), takeDown()) }
  const timer = engine.after(question.timeoutMs, takeDown)
  const answer = await Promise.race([asker.run(() => show(question)), closed])
  timer.cancel()
  if (!answer && !isMoot && !asker.signal.aborted) session.canAsk = false
  for (const call of question.steps.map(callOf)) {
    if (!answer || !call) continue
    call.shared.answer = answer
    noteAnswer(call.agentId)
    if (answer.kind === "text") afterText.add(call.agentId)
  }
  await sync() // No response from before the answer must open the question again.
  dialog = undefined
  if (pending.size > 0) void sync()
}

/** @param {import("claude-code").On} on */
export function registerDialog(on) {
  outbox.unseen = () => repliesOf([...pending.keys()]).reduce((sum, latest) => sum + Math.max(latest.unseen, 0), 0)

  listeners.push((response) => {
    if (pending.size === 0) calls.clear()
    const asked = response?.question?.steps.filter((id) => pending.has(id)) ?? []
    if (dialog && !dialog.question.steps.some((id) => asked.includes(id))) dialog.close()
    const asker = asked.map(callOf).find((call) => call && !call.signal.aborted)
    // A reply that is still streaming may make more calls, and its end brings another message.
    if (!dialog && response?.question && asker && !repliesOf(asked).some((latest) => latest.isStreaming)) void ask(response.question, asker)
  })

  on("tool.call", { tool: "AskUserQuestion" }, async ($, e, next) => {
    const text = e.tool === "AskUserQuestion" ? (e.questions?.[0]?.question ?? "") : ""
    if (isWaitName(text)) {
      const wait = waitNamed(text)
      const end = Date.now() + 600_000
      while (wait && !wait.isDone && !next.signal.aborted && Date.now() < end) await pause($, wait).catch(() => {})
      return { deny: "not a question" }
    }
    // Answering in the dialog's place takes it off the screen.
    if (text === dialog?.question.text) return Promise.race([next(e), dialog.closed.then(() => ({ deny: "the question was taken down" }))])
    const result = await next(e)
    if (Object.keys(result.result?.answers ?? {}).length > 0) noteAnswer(e.agentId)
    return result
  })
}
