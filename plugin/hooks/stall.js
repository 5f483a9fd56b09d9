// The client ends an agent that has made no progress for ten minutes, and counts
// the time in which it was itself stopped, as by Ctrl+Z. That would end agents that
// wait. It reads its timeout when an agent starts, so the mod turns it off for good,
// and watches requests that are under way in its place.
import { detached, engine } from "./engine.js"

const never = "2000000000"
let timeoutMs = 0

/** @type {Set<{ silentMs: number, giveUp: () => void }>} */
const reads = new Set()
let isTicking = false

/** @param {import("claude-code").EngineInterface} $ */
export async function takeOverStalls($) {
  const given = await $.env.get("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS")
  const { deny } = await $.env.set("CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS", never)
  if (!deny) timeoutMs = (given !== never && Number(given)) || 600_000
}

/**
 * Returns a reply's next chunk, or nothing if that takes too long.
 * @template T
 * @param {Promise<T>} read
 * @returns {Promise<T | undefined>}
 */
export function unlessStalled(read) {
  if (!timeoutMs) return read
  return new Promise((resolve, reject) => {
    const entry = { silentMs: 0, giveUp: () => resolve(undefined) }
    reads.add(entry)
    read.then(resolve, reject).finally(() => reads.delete(entry))
    tick()
  })
}

/** Counts ticks and not the clock, so that time in which the client was stopped is left out. */
function tick() {
  if (isTicking || reads.size === 0) return
  isTicking = true
  const ms = timeoutMs / 10
  const count = () => {
    for (const entry of reads) {
      // An entry's first tick can come at once.
      if ((entry.silentMs += ms) > timeoutMs && reads.delete(entry)) entry.giveUp()
    }
    isTicking = false
    tick()
  }
  void detached(() => engine.after(ms, count))
}
