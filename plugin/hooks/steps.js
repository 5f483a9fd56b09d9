// Keeps the steps that are pending in this client, and exchanges them for
// glidepath's orders. One message is under way at a time, and has all of them,
// so that any number of agents cost one process.
import { detached, engine } from "./engine.js"
import { program } from "./program.js"

/** @typedef {import("glidepath").Order} Order */
/** @typedef {import("glidepath").Response} Response */
/**
 * A step from its submission until it has an order other than "hold".
 * @typedef {object} Pending
 * @property {string} id
 * @property {import("glidepath").Step} step
 * @property {() => import("glidepath").Facts} facts what can change while the step is pending
 * @property {Order} [order] the latest
 * @property {boolean} [hasWaited]
 * @property {Promise<void>} settled
 * @property {() => void} settle
 */

const messageTimeout = 10_000
const watchTimeout = 600_000 // the most that the client allows

/** @type {Map<string, Pending>} */
export const pending = new Map()

/** What is known of the session. canAsk is false from a question that got no answer until the person is back. */
export const session = { id: "", isHeadless: false, isJob: false, canAsk: true, hasEnded: false }

/** What the next message reports besides the steps. */
export const outbox = {
  /** The requests that were let go and have not ended. */
  inFlight: 0,
  /** @type {string[]} the model of each reply since the last message */
  replies: [],
  /** When the earliest of their requests was sent, and when the latest of them ended. */
  sentAt: Infinity,
  repliedAt: 0,
  /** How many others ended while the latest was under way. */
  overlap: 0,
  /** @type {("typed" | "status" | "end")[]} */
  events: [],
  /** @type {{ name: string, args: string } | undefined} */
  command: undefined,
  /** @type {string[]} the ids of calls that were let go and did not run */
  unused: [],
  /** @type {() => number} how many more agents the replies under question ask for */
  unseen: () => 0,
  /** @type {() => string[]} the threads that will send another request */
  threads: () => [],
}

/** @type {((response: Response | undefined, usage?: import("claude-code").Usage) => void)[]} each is given every response with the figures that it was about, or nothing after a fault */
export const listeners = []

const process = crypto.randomUUID()
/** @type {Record<string, string>} */
let env = {}
let cwd = ""
let serial = 0
let isWatching = false
/** @type {Promise<void>} */
let lastMessage = Promise.resolve()
/** @type {Promise<void> | undefined} */
let nextMessage

/**
 * @param {import("glidepath").Step} step
 * @param {Pending["facts"]} facts
 * @returns {Pending}
 */
export function submit(step, facts) {
  let settle = () => {}
  /** @type {Promise<void>} */
  const settled = new Promise((resolve) => (settle = resolve))
  const entry = { id: String(++serial), step, facts, settled, settle }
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

/**
 * Says whether an order is for a wait at a line, which alone has a label.
 * @param {Order | undefined} order
 */
export const isWait = (order) => Boolean(order?.label)

/** Sends a message that has everything up to now, and carries out the response. It is never rejected. */
export function sync() {
  nextMessage ??= lastMessage = lastMessage.then(() => detached(send))
  return nextMessage
}

async function send() {
  nextMessage = undefined
  if (!session.hasEnded) await exchange().catch(() => carryOut([...pending.values()], undefined))
}

/** Returns once the program has heard of every reply so far. */
export const flush = () => lastMessage.then(() => (outbox.replies.length > 0 ? sync() : undefined))

async function exchange() {
  const [id, dir] = await Promise.all([engine.sessionId(), engine.cwd().catch(() => cwd)])
  const previousSession = session.id
  if (id !== previousSession) env = await engine.hookEnv()
  const { replies } = outbox
  let usage, count
  do {
    count = replies.length
    usage = await engine.usage()
  } while (count !== replies.length) // The figures must not be older than the replies that are reported.
  const entries = [...pending.values()]
  const now = Date.now()
  /** @type {import("glidepath").Message} */
  const message = {
    usage,
    inFlight: outbox.inFlight,
    replies: count,
    models: replies,
    ...(count > 0 && { replyAgeMs: now - outbox.repliedAt, requestAgeMs: now - outbox.sentAt }),
    overlap: outbox.overlap,
    events: id === previousSession ? outbox.events : [...outbox.events, "start"],
    previousSession,
    command: outbox.command,
    unused: outbox.unused,
    unseen: outbox.unseen(),
    threads: outbox.threads(),
    steps: entries.map((entry) => ({ ...entry.step, ...entry.facts(), id: entry.id })),
  }
  Object.assign(session, { id, hasEnded: outbox.events.includes("end") })
  Object.assign(outbox, { replies: [], sentAt: Infinity, events: [], command: undefined, unused: [] })
  cwd = dir
  let response = await run(message, messageTimeout)
  // An upgrade or a busy machine must not end a wait of days.
  for (let tries = 0; tries < 3 && !response && entries.some((entry) => entry.order); tries++) {
    await engine.sleep(1000)
    response = await run(message, messageTimeout)
  }
  if (!session.hasEnded) carryOut(entries, response, usage)
}

/**
 * @param {Pending[]} entries those that the response is about
 * @param {Response | undefined} response
 * @param {import("claude-code").Usage} [usage] the figures that the message had
 */
function carryOut(entries, response, usage) {
  for (const entry of entries.filter((entry) => pending.has(entry.id))) {
    const { step } = entry
    // With no order a step goes on, but a request that has failed is repeated only after a wait.
    entry.order = response?.orders?.[entry.id] ?? { do: step.failed && !entry.order ? "refuse" : "go" }
    entry.hasWaited ||= isWait(entry.order)
    if (entry.order.do === "hold") continue
    if (entry.order.do === "go" && !step.call && !step.spawn && !step.failed) outbox.inFlight++
    pending.delete(entry.id)
    entry.settle()
  }
  for (const listener of listeners) {
    try {
      listener(response, usage)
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
    while (!session.hasEnded && [...pending.values()].some((entry) => entry.order)) {
      const response = await run({ watch: { said } }, watchTimeout)
      said = response?.said ?? said
      if (!response) await engine.sleep(1000)
      await sync()
    }
  } finally {
    isWatching = false
  }
}

/**
 * @param {import("glidepath").Message | import("glidepath").Watch} message
 * @param {number} timeoutMs
 * @returns {Promise<Response | undefined>} nothing after a fault
 */
async function run(message, timeoutMs) {
  try {
    const about = { process, session_id: session.id, cwd, headless: session.isHeadless, canAsk: session.canAsk }
    const stdin = JSON.stringify({ hook_event_name: "GlidepathMod", v: 2, ...about, ...message })
    const { exitCode, stdout } = await engine.run([program, "gate"], env, stdin, timeoutMs)
    return exitCode === 0 ? JSON.parse(stdout) : undefined
  } catch {
    return undefined
  }
}
