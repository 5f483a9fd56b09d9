// Holds the steps that are pending in this client, and exchanges them for
// glidepath's orders. One message is under way at a time, and has all of them,
// so that any number of agents cost one process.
import { engine } from "./engine.js"
import { program } from "./program.js"

/** @typedef {import("glidepath").Order} Order */
/** @typedef {import("glidepath").Reply} Reply */
/**
 * A step from its submission until it has an order other than "hold".
 * @typedef {object} Pending
 * @property {string} id
 * @property {import("glidepath").Step} step
 * @property {Order} [order] the latest
 * @property {Promise<void>} settled
 * @property {() => void} settle
 */

const messageTimeout = 10_000
const watchTimeout = 600_000 // the most that the client allows

/** @type {Map<string, Pending>} */
export const pending = new Map()

/** What the next message reports besides the steps. */
export const news = {
  /** The requests that were let go and have not ended. */
  inFlight: 0,
  /** The replies since the last message. */
  replies: 0,
  /** When the latest of them ended. */
  repliedAt: 0,
  /** How many others ended while it was under way. */
  overlap: 0,
  /** @type {("release" | "end")[]} */
  events: [],
  /** @type {string[]} the ids of calls that were let go and did not run */
  unused: [],
  /** @type {() => number} how many more agents the replies under question ask for */
  unseen: () => 0,
}

/** @type {((reply: Reply | undefined, asked: { hadSteps: boolean, figures: string }) => void)[]} each is given every reply, or nothing after a fault */
export const listeners = []

const process = crypto.randomUUID()
let session = ""
let serial = 0
let isWatching = false
/** @type {Promise<void>} */
let lastMessage = Promise.resolve()
/** @type {Promise<void> | undefined} */
let nextMessage

/**
 * @param {import("glidepath").Step} step
 * @returns {Pending}
 */
export function submit(step) {
  let settle = () => {}
  /** @type {Promise<void>} */
  const settled = new Promise((resolve) => (settle = resolve))
  const entry = { id: String(++serial), step, settled, settle }
  pending.set(entry.id, entry)
  void sync()
  return entry
}

/**
 * Ends a step's time here, and returns its order. One that is given up has none.
 * @param {Pending} entry
 * @returns {Order | undefined}
 */
export function collect(entry) {
  if (!pending.delete(entry.id)) return entry.order
  entry.settle()
  void sync()
  return undefined
}

/** Sends a message that has everything up to now, and carries out the reply. It is never rejected. */
export function sync() {
  nextMessage ??= lastMessage = lastMessage.then(() => {
    nextMessage = undefined
    return exchange().catch(() => carryOut([...pending.values()], undefined))
  })
  return nextMessage
}

/**
 * A session's limits in whole points, to see whether they have moved.
 * @param {{ rateLimits: { percentUsed: number }[] }} usage
 */
export const figuresOf = (usage) => usage.rateLimits.map((limit) => Math.floor(limit.percentUsed)).join()

async function exchange() {
  const id = await engine.sessionId()
  let usage, replies
  do {
    replies = news.replies
    usage = await engine.usage()
  } while (replies !== news.replies) // the figures must not be older than the replies that are reported
  const entries = [...pending.values()]
  /** @type {import("glidepath").Message} */
  const message = {
    usage,
    inFlight: news.inFlight,
    replies,
    replyAgeMs: replies > 0 ? Date.now() - news.repliedAt : 0,
    overlap: news.overlap,
    events: id === session ? news.events.splice(0) : [...news.events.splice(0), "start"],
    unused: news.unused.splice(0),
    unseen: news.unseen(),
    steps: entries.map((entry) => ({ ...entry.step, id: entry.id })),
  }
  news.replies = 0
  session = id
  let reply = await run(message, messageTimeout)
  if (!reply && entries.some((entry) => entry.order)) {
    // An upgrade or a busy machine must not end a wait of hours.
    await engine.sleep(1000)
    reply = await run(message, messageTimeout)
  }
  carryOut(entries, reply, figuresOf(usage))
}

/**
 * @param {Pending[]} entries those that the reply is about
 * @param {Reply | undefined} reply
 * @param {string} [figures] those that the message had
 */
function carryOut(entries, reply, figures = "") {
  for (const entry of entries.filter((entry) => pending.has(entry.id))) {
    const { step } = entry
    // With no order a step goes on, but a request that has failed is repeated only after a wait.
    entry.order = reply?.orders?.[entry.id] ?? { do: step.failed && !entry.order ? "refuse" : "go" }
    step.memo = entry.order.memo
    if (entry.order.do === "hold") continue
    if (entry.order.do === "go" && !step.call && !step.spawn && !step.failed) news.inFlight++
    pending.delete(entry.id)
    entry.settle()
  }
  for (const listener of listeners) {
    try {
      listener(reply, { hadSteps: entries.length > 0, figures })
    } catch {
      // What cannot be shown must not hold up the work.
    }
  }
  void watch().catch(() => {})
}

/** Keeps one process waiting while any step is held. It ends when an order would change. */
async function watch() {
  if (isWatching) return
  isWatching = true
  try {
    /** @type {string | undefined} */
    let said
    while ([...pending.values()].some((entry) => entry.order)) {
      const reply = await run({ watch: { said } }, watchTimeout)
      said = reply?.said ?? said
      if (!reply) await engine.sleep(1000)
      await sync()
    }
  } finally {
    isWatching = false
  }
}

/**
 * @param {import("glidepath").Message | import("glidepath").Watch} message
 * @param {number} timeoutMs
 * @returns {Promise<Reply | undefined>} nothing after a fault
 */
async function run(message, timeoutMs) {
  try {
    const cwd = await engine.cwd()
    const stdin = JSON.stringify({ hook_event_name: "GlidepathMod", v: 2, process, session_id: session, cwd, ...message })
    const { exitCode, stdout } = await engine.run([program, "gate"], stdin, timeoutMs)
    return exitCode === 0 ? JSON.parse(stdout) : undefined
  } catch {
    return undefined
  }
}
