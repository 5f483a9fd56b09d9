// Shows glidepath's one question, and takes it down when its reason has passed.
import { engine } from "./engine.js"
import { isWaitName, nameOf, pause, waitNamed, waitOn } from "./idle.js"
import { turns } from "./requests.js"
import { listeners, news, pending, sync } from "./steps.js"

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {import("glidepath").Question} Question */
/** @typedef {import("./steps.js").Pending} Pending */

/** @type {{ question: Question, closed: Promise<void>, close: () => void, isClosed: boolean } | undefined} */
let dialog

/** @param {Pending | undefined} entry */
const isAsked = (entry) => entry?.order?.memo?.verdict === "ask"

/**
 * The replies that have made some steps' calls.
 * @param {(Pending | undefined)[]} entries
 */
const turnsOf = (entries) => [...new Set(entries.flatMap((entry) => (entry?.step.call && turns.get(entry.step.agentId)) || []))]

/**
 * Is idle for a tool call. The client gives up on a call that is held for twenty
 * minutes, but not while it asks a question. So most of the time is spent in one,
 * which this mod answers itself.
 * @param {Engine} $
 * @param {Promise<unknown>} promise
 * @param {AbortSignal} signal
 */
export async function holdCall($, promise, signal) {
  const wait = waitOn(promise)
  try {
    for (let askedFor = 0; !wait.isDone && !signal.aborted; ) {
      if (askedFor < 1000) await pause($, wait)
      const start = Date.now()
      if (!wait.isDone) await $.ui.ask(`${nameOf(wait)}?`, { header: "Budget", options: [] }).catch(() => {})
      askedFor = Date.now() - start
    }
  } catch {
    // The person has pressed Esc.
  }
}

/** @param {Question} question */
async function ask(question) {
  let close = () => {}
  /** @type {Promise<void>} */
  const closed = new Promise((resolve) => (close = resolve))
  const shown = { question, closed, close, isClosed: false }
  dialog = shown
  const label = await engine.ask(question.text, question.choices.map((choice) => choice.label)).catch(() => "")
  if (!shown.isClosed) {
    const answer = question.choices.find((choice) => choice.label === label)?.answer ?? "no"
    const entries = question.steps.map((id) => pending.get(id))
    const asked = turnsOf(entries)
    for (const turn of asked) turn.answer = answer
    for (const entry of pending.values()) {
      if (entries.includes(entry) || turnsOf([entry]).some((turn) => asked.includes(turn))) entry.step.answer = answer
    }
  }
  await sync() // so that no reply from before the answer opens the question again
  dialog = undefined
  if ([...pending.values()].some(isAsked)) void sync()
}

/** @param {import("claude-code").On} on */
export function registerDialog(on) {
  news.unseen = () => turnsOf([...pending.values()]).reduce((sum, turn) => sum + Math.max(turn.unseen, 0), 0)

  listeners.push((reply) => {
    if (dialog && !dialog.question.steps.some((id) => isAsked(pending.get(id)))) {
      dialog.isClosed = true
      dialog.close()
    }
    const question = reply?.question
    if (dialog || !question) return
    // A reply that is still streaming may make more calls, and its end brings another message.
    const entries = question.steps.map((id) => pending.get(id))
    if (entries.some(isAsked) && !turnsOf(entries).some((turn) => turn.isStreaming)) void ask(question)
  })

  on("tool.call", { tool: "AskUserQuestion" }, async ($, e, next) => {
    const text = e.tool === "AskUserQuestion" ? (e.questions?.[0]?.question ?? "") : ""
    if (isWaitName(text)) {
      const wait = waitNamed(text)
      const end = Date.now() + 600_000
      while (wait && !wait.isDone && !next.signal.aborted && Date.now() < end) await pause($, wait).catch(() => {})
      return { deny: "not a question" }
    }
    if (text !== dialog?.question.text) return next(e)
    // Answering in the dialog's place takes it off the screen.
    return Promise.race([next(e), dialog.closed.then(() => ({ deny: "the reason has passed" }))])
  })
}
