// Holds a model request until glidepath lets it go, and repeats one that a limit refused.
import { attach } from "./engine.js"
import { idle, pause, waitOn } from "./idle.js"
import { session } from "./session.js"
import { collect, figuresOf, listeners, news, pending, submit, sync } from "./steps.js"

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {import("claude-code").TurnStepChunk} Chunk */
/** @typedef {import("claude-code").TurnStepInput} Request */
/** @typedef {import("claude-code").TurnStepResult} Result */
/**
 * A thread's latest reply, whose tool calls share one question.
 * @typedef {object} Turn
 * @property {string} model
 * @property {boolean} isStreaming
 * @property {Promise<void>} ended
 * @property {number} unseen how many of its Agent calls have not begun
 * @property {string} [answer]
 */

/** @type {Map<string | undefined, Turn>} by agent */
export const turns = new Map()

/** @type {Map<string, { inFlight: number, until: number, figures: string }>} by model */
const permits = new Map()
/** After a fault, glidepath is left alone until this time. */
let unguardedUntil = 0
let allReplies = 0

/**
 * @param {Engine} $
 * @param {string} model
 */
async function isPermitted($, model) {
  if (Date.now() < unguardedUntil) return true
  if (!permits.has(model)) return false
  const figures = figuresOf(await $.session.usage())
  const permit = permits.get(model)
  return permit?.figures === figures && Date.now() < permit.until && news.inFlight < permit.inFlight
}

/**
 * Yields until the step has an order, and returns that. One that is given up has none.
 * @param {Engine} $
 * @param {import("glidepath").Step} step
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Chunk, import("glidepath").Order | undefined>}
 */
async function* hold($, step, signal) {
  const entry = submit(step)
  const wait = waitOn(entry.settled)
  let order
  try {
    await pause($, wait)
    while (!wait.isDone && !signal.aborted) {
      // The client gives up an agent that is silent for ten minutes. This adds nothing to the conversation.
      yield { kind: "thinking", index: 0, text: "" }
      await pause($, wait)
    }
  } catch {
    // The person has pressed Esc, or stopped the agent.
  } finally {
    order = collect(entry)
  }
  return order
}

/**
 * Passes a reply on, and counts it for the next message.
 * @param {AsyncGenerator<Chunk, Result>} stream
 * @returns {AsyncGenerator<Chunk, Result>}
 */
async function* counted(stream) {
  const before = allReplies
  const result = yield* stream
  if (result.usage) {
    news.replies++
    news.repliedAt = Date.now()
    news.overlap = allReplies++ - before
  }
  return result
}

/**
 * Passes a reply on. The last chunk of one that never began is the client's
 * error, and is kept back, so that the request can be repeated without a trace.
 * @param {AsyncGenerator<Chunk, Result>} stream
 * @returns {AsyncGenerator<Chunk, { result: Result, hasFailed: boolean, kept?: Chunk }>}
 */
async function* relay(stream) {
  /** @type {Chunk | undefined} */
  let kept
  for (;;) {
    const { done, value } = await stream.next()
    if (done) return { result: value, hasFailed: value.stopReason === null, kept }
    if (kept) yield kept
    if (value.kind !== "engine") {
      yield value
      return { result: yield* stream, hasFailed: false }
    }
    kept = value
  }
}

/**
 * Ends a thread's turn with a text in place of the model's reply.
 * @param {Request} e
 * @param {string} text
 * @returns {AsyncGenerator<Chunk, Result>}
 */
async function* endTurn(e, text) {
  yield { kind: "text", index: 1, text } // block 0 is that of hold's empty chunks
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
  const thread = { agentId: e.agentId, model: e.model }
  /** @type {import("glidepath").Order | undefined} */
  let order
  for (;;) {
    const isFree = !order && (await isPermitted($, e.model))
    if (!isFree) order = yield* hold($, { ...thread, memo: order?.memo }, signal)
    if (order?.do === "refuse") return yield* endTurn(e, order.text ?? "")
    if (!order) news.inFlight++ // an order to go has counted it already
    let attempt
    try {
      attempt = yield* relay(send())
    } finally {
      news.inFlight--
    }
    if (attempt.hasFailed && !signal.aborted) {
      order = yield* hold($, { ...thread, failed: true, memo: order?.memo }, signal)
      if (order?.do === "go") continue
      if (order?.text) return yield* endTurn(e, order.text)
    }
    if (attempt.kept) yield attempt.kept
    return attempt.result
  }
}

/** @param {import("claude-code").On} on */
export function registerRequests(on) {
  on("turn.step", async function* ($, e, next) {
    attach($)
    let end = () => {}
    /** @type {Turn} */
    const turn = { model: e.model, isStreaming: true, ended: new Promise((resolve) => (end = resolve)), unseen: 0 }
    turns.set(e.agentId, turn)
    const isGuarded = e.agentId !== undefined || session.isJob
    const send = () => counted(next(e))
    try {
      const result = yield* isGuarded ? guard($, e, send, next.signal) : send()
      turn.unseen += result.toolUses.filter((use) => use.name === "Agent" || use.name === "Task").length
      return result
    } finally {
      turn.isStreaming = false
      end()
      // Other steps may be queued behind this request, here or in another session.
      if (pending.size > 0 || (isGuarded && !permits.has(e.model) && Date.now() >= unguardedUntil)) void sync()
    }
  })

  on("turn.complete", async ($, e, next) => {
    turns.delete(e.agentId)
    // With no status line to store the last reply's figures, the process must not end before this has.
    if (!session.isInteractive && e.agentId === undefined) await idle($, sync(), next.signal)
    return next(e)
  })

  listeners.push((reply, { hadSteps, figures }) => {
    // A permit for one model leaves those for others, but a step that got none ends them all.
    for (const [model, permit] of permits) {
      if (permit.figures !== figures || (hadSteps && !reply?.permits)) permits.delete(model)
    }
    for (const [model, permit] of Object.entries(reply?.permits ?? {})) {
      permits.set(model, { inFlight: permit.inFlight, until: Date.now() + permit.ms, figures })
    }
    unguardedUntil = reply?.orders ? 0 : Date.now() + 60_000
  })
}
