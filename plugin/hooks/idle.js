// Lets a handler wait for as long as it takes, with no process of its own.
//
// The client ends a handler after ten seconds of its own time, but does not count
// the time that a call of `$` takes. So a handler that waits makes a call which
// this mod answers itself, after a few seconds of that answer's own time.

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{ id: string, isDone: boolean, done: Promise<unknown> }} Wait */

const marker = /glidepath-wait-(\d+)/
const longestPause = 20_000

/** @type {Map<string, Wait>} */
const waits = new Map()
/** A wait with a lower number is of a copy of the mod from before a reload, whose calls come to this one. */
const loadedAt = Date.now()
let serial = loadedAt

/**
 * @param {Promise<unknown>} promise one that is never rejected
 * @returns {Wait}
 */
export function waitOn(promise) {
  const id = String(++serial)
  const done = promise.then(() => {
    wait.isDone = true
    waits.delete(id)
  })
  const wait = { id, isDone: false, done }
  waits.set(id, wait)
  return wait
}

/** @param {Wait} wait */
const nameOf = (wait) => `glidepath-wait-${wait.id}`

/** @param {string} name */
export const isWaitName = (name) => marker.test(name)

/** @param {string} name */
export const waitNamed = (name) => waits.get(marker.exec(name)?.[1] ?? "")

/**
 * Returns when the wait is done, or after some seconds.
 * @param {Engine} $
 * @param {Wait} wait
 */
export async function pause($, wait) {
  // If another plugin has answered in our place, sleeping keeps the caller's loop from spinning.
  if (!(await $.fs.exists(`/${nameOf(wait)}`))) await $.clock.sleep(500)
}

/**
 * Returns when the promise is settled, or the handler's dispatch is given up.
 * @param {Engine} $
 * @param {Promise<unknown>} promise one that is never rejected
 * @param {AbortSignal} signal
 */
export async function idle($, promise, signal) {
  const wait = waitOn(promise)
  try {
    while (!wait.isDone && !signal.aborted) await pause($, wait)
  } catch {
    // The person has pressed Esc.
  }
}

/**
 * Does what idle does, for a tool call. The client abandons a call after twenty minutes
 * unless a question is open, so this opens a dummy one, which dialog.js answers itself.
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

/** @param {import("claude-code").On} on */
export function registerIdle(on) {
  on("fs.exists", { path: /glidepath-wait-\d+$/ }, async ($, e, next) => {
    const ms = Math.min(next.budget.remainingMs - 2000, longestPause)
    const slept = $.clock.sleep(ms, { signal: next.signal }).catch(() => {})
    await (Number(marker.exec(e.path)?.[1]) < loadedAt ? slept : Promise.race([waitNamed(e.path)?.done, slept]))
    return { value: true }
  })
}
