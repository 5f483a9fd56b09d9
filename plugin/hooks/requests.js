// Holds a model request until glidepath lets it go, and repeats one that a limit refused.
import { attach } from "./engine.js"
import { idle, pause, waitOn } from "./idle.js"
import { afterRequest, fresh, isPermitted } from "./permit.js"
import { unlessStalled } from "./stall.js"
import { collect, flush, outbox, session, submit, sync } from "./steps.js"
import { factsOf, noteComplete, noteEnd, noteRequest } from "./threads.js"

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {import("claude-code").TurnStepChunk} Chunk */
/** @typedef {import("claude-code").TurnStepInput} Request */
/** @typedef {import("claude-code").TurnStepResult} Result */
/** @typedef {import("./steps.js").Pending} Pending */
/**
 * A thread's latest reply, whose tool calls share one question.
 * @typedef {object} LatestReply
 * @property {string} model
 * @property {boolean} isStreaming
 * @property {boolean} isLast set once it has ended with no tool call
 * @property {Promise<void>} ended
 * @property {number} unseen how many of its Agent calls have not begun
 * @property {import("./dialog.js").Answer} [answer]
 */

/** @type {Map<string | undefined, LatestReply>} by agent */
export const latestReplies = new Map()

let allReplies = 0

/**
 * Says whether a thread's requests are of a kind that never waits: the person's,
 * or those of a main turn that a program or an editor awaits.
 * @param {string | undefined} agentId
 */
const neverWaits = (agentId) => !session.isJob && (factsOf(agentId).typed || (agentId === undefined && session.isHeadless))

/**
 * Yields until a step has an order, or is given up.
 * @param {Engine} $
 * @param {Pending} entry
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Chunk, void>}
 */
async function* hold($, entry, signal) {
  const wait = waitOn(entry.settled)
  try {
    await pause($, wait)
    while (!wait.isDone && !signal.aborted) {
      // This shows the client that the thread is alive, and adds nothing to the conversation.
      yield { kind: "thinking", index: 0, text: "" }
      await pause($, wait)
    }
  } catch {
    // The person has pressed Esc, or stopped the agent.
  }
}

/**
 * Sends a request once it may go, and passes its reply on. The last chunk of a reply
 * that never began is the client's error. It is kept back, so that the request can be
 * repeated without a trace.
 * @param {Engine} $
 * @param {Request} e
 * @param {() => AsyncGenerator<Chunk, Result>} send
 * @param {AbortSignal} signal
 * @param {boolean} isRepeat
 * @returns {AsyncGenerator<Chunk, { result?: Result, hasFailed?: boolean, hasWaited?: boolean, kept?: Chunk }>} with no result if it is to be sent again
 */
async function* attempt($, e, send, signal, isRepeat) {
  await fresh
  const needsNoDecision = neverWaits(e.agentId) || (!isRepeat && isPermitted(e.model))
  const entry = needsNoDecision ? undefined : submit({ agentId: e.agentId, model: e.model }, () => factsOf(e.agentId))
  let isSent = false
  try {
    if (entry) yield* hold($, entry, signal)
    const order = entry && collect(entry)
    if (order?.do === "refuse") return { result: yield* endTurn(e, order.text ?? "") }
    if (!order) outbox.inFlight++ // An order to go has counted it already.
    isSent = true
    const [sentAt, repliesBefore] = [Date.now(), allReplies]
    const stream = send()
    /** @type {Chunk | undefined} */
    let kept
    for (let hasBegun = false; ; ) {
      const read = await (e.agentId === undefined ? stream.next() : unlessStalled(stream.next()))
      if (!read) {
        // The client would start a workflow's agent again, so a request that never began gets a second try.
        if (!hasBegun && !isRepeat) return {}
        return { result: yield* endTurn(e, "This agent has stalled: its request got no reply. Its task is not finished.") }
      }
      if (read.done) {
        if (read.value.usage) countReply(e.model, sentAt, repliesBefore)
        return { result: read.value, hasFailed: !hasBegun && read.value.stopReason === null, hasWaited: entry?.hasWaited, kept }
      }
      if (kept) yield kept
      hasBegun ||= read.value.kind !== "engine"
      kept = hasBegun ? undefined : read.value
      if (hasBegun) yield read.value
    }
  } finally {
    // The thread can be stopped at any yield, also just after its order to go has counted it.
    if (isSent || (entry && collect(entry)?.do === "go")) outbox.inFlight--
  }
}

/**
 * @param {string} model
 * @param {number} sentAt
 * @param {number} repliesBefore
 */
function countReply(model, sentAt, repliesBefore) {
  outbox.replies.push(model)
  Object.assign(outbox, { sentAt: Math.min(outbox.sentAt, sentAt), repliedAt: Date.now(), overlap: allReplies++ - repliesBefore })
}

/**
 * Ends a thread's turn with a text in place of the model's reply.
 * @param {Request} e
 * @param {string} text
 * @returns {AsyncGenerator<Chunk, Result>}
 */
async function* endTurn(e, text) {
  yield { kind: "text", index: 1, text } // Block 0 is that of hold's empty chunks.
  yield { kind: "stop", stopReason: "end_turn", usage: null }
  return { turnId: e.turnId, index: e.index, answer: text, toolUses: [], stopReason: "end_turn", usage: null }
}

/**
 * @param {Engine} $
 * @param {Request} e
 * @param {() => AsyncGenerator<Chunk, Result>} send
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Chunk, Result>}
 */
async function* guard($, e, send, signal) {
  /** @type {number | undefined} when the request's last wait ended */
  let freedAt
  for (let isRepeat = false; ; isRepeat = true) {
    const { result, hasFailed, hasWaited, kept } = yield* attempt($, e, send, signal, isRepeat)
    if (!result) continue
    if (hasWaited) freedAt = Date.now()
    if (hasFailed && !signal.aborted && !neverWaits(e.agentId)) {
      const step = { agentId: e.agentId, model: e.model, failed: true }
      const entry = submit(step, () => ({ ...factsOf(e.agentId), freedAgeMs: freedAt && Date.now() - freedAt }))
      let order
      try {
        yield* hold($, entry, signal)
      } finally {
        order = collect(entry)
      }
      if (entry.hasWaited) freedAt = Date.now()
      if (order?.do === "go") continue
      if (order?.text) return yield* endTurn(e, order.text)
    }
    if (kept) yield kept
    return result
  }
}

/** @param {import("claude-code").On} on */
export function registerRequests(on) {
  outbox.threads = () => [...latestReplies].flatMap(([agentId, latest]) => (latest.isLast ? [] : [agentId ?? ""]))

  on("turn.step", async function* ($, e, next) {
    attach($)
    noteRequest(e.agentId)
    let end = () => {}
    /** @type {LatestReply} */
    const latest = { model: e.model, isStreaming: true, isLast: false, ended: new Promise((resolve) => (end = resolve)), unseen: 0 }
    latestReplies.set(e.agentId, latest)
    try {
      const result = yield* guard($, e, () => next(e), next.signal)
      latest.unseen += result.toolUses.filter((use) => use.name === "Agent" || use.name === "Task").length
      latest.isLast = result.toolUses.length === 0
      if (e.agentId === undefined && result.stopReason === "end_turn") noteEnd()
      return result
    } finally {
      latest.isStreaming = false
      end()
      afterRequest()
    }
  })

  on("turn.complete", async ($, e, next) => {
    const latest = latestReplies.get(e.agentId)
    latestReplies.delete(e.agentId)
    noteComplete(e.agentId)
    // With no status line to store the last reply's figures, the process must not end before this has.
    if (session.isHeadless && e.agentId === undefined) await idle($, latest?.isStreaming ? sync() : flush(), next.signal)
    return next(e)
  })
}
