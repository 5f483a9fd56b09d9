// Far from a line the program gives a permit, under which requests go without a
// message. It is renewed in the background, so that no request waits for a process.
import { detached, engine } from "./engine.js"
import { listeners, outbox, pending, sync } from "./steps.js"

/** @typedef {import("claude-code").Usage["rateLimits"]} Figures */

/** @type {(import("glidepath").Permit & { from: number }) | undefined} */
let permit
/** @type {Figures} the session's latest figures */
let figures = []
/** Those that the program was last given, in whole points. */
let reported = ""
/** After a fault, the program is left alone until this time. */
let unguardedUntil = 0

/** Settles once the figures are those of the latest reply. */
export let fresh = Promise.resolve()

/** @param {Figures} limits */
const spell = (limits) => limits.map((limit) => Math.floor(limit.percentUsed)).join()

/**
 * Says whether a request may go at once. Count it before the next await, or others will pass on the same room.
 * @param {string} model
 */
export function isPermitted(model) {
  if (Date.now() < unguardedUntil) return true
  if (!permit || Math.abs(Date.now() - permit.from) >= permit.ms || outbox.inFlight >= permit.inFlight) return false
  const { upTo, except = [], requests = Infinity } = permit
  if (outbox.inFlight + outbox.replies.length >= requests) return false
  const isCovered = (/** @type {Figures[0]} */ limit) => !/^(five_hour|seven_day)$/.test(limit.kind) || limit.percentUsed <= upTo[limit.kind]
  return !except.some((family) => model.includes(family)) && figures.every(isCovered)
}

/** Reads the figures of a request that has ended, and tells the program if it needs to know. */
export function afterRequest() {
  fresh = detached(engine.usage)
    .then((usage) => void (figures = usage.rateLimits))
    .catch(() => {})
  void fresh.then(() => {
    // Without a permit, steps may be queued behind this request, here or in another session.
    const isHalfUsed = !permit || Date.now() - permit.from > permit.ms / 2 || outbox.replies.length > (permit.requests ?? Infinity) / 2
    const isDue = isHalfUsed || spell(figures) !== reported
    if (pending.size > 0 || (isDue && Date.now() >= unguardedUntil)) void sync()
  })
}

/** @param {import("claude-code").On} on */
export function registerPermit(on) {
  listeners.push((response, usage) => {
    permit = response?.permit && !outbox.events.includes("status") ? { ...response.permit, from: Date.now() } : undefined
    reported = spell(usage?.rateLimits ?? [])
    unguardedUntil = response?.orders ? 0 : Date.now() + 60_000
  })

  // The client raises this when a figure is a point from where it last did, or the account's status
  // has changed. The latter is the only sign of a request that was paid for past a model's cap.
  /** @type {Figures} */
  let measured = []
  on("session.measure", { changed: "rateLimits" }, (_, e, next) => {
    const hasMoved = e.rateLimits.length !== measured.length || e.rateLimits.some((limit, i) => Math.abs(limit.percentUsed - measured[i].percentUsed) > 0.95)
    measured = e.rateLimits
    if (!hasMoved) {
      permit = undefined
      outbox.events.push("status")
      void sync()
    }
    return next(e)
  })
}
