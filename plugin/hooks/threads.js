// Follows what the person types and which agents the main turn waits for, since
// only a mod can see that. The program decides from it whose work a step is.
import { outbox, pending, session, sync } from "./steps.js"

/** For this long after the person has typed, the main turn is theirs. */
const typedFor = 120_000
/** An agent that starts this soon after a typed command is that command's forked skill. */
const forkWithin = 2000

const main = { typedAt: 0, isQueued: false, isBegunByPerson: false }
/** @type {string[]} typed prompts that may yet begin a turn */
let prompts = []
/** When the latest typed command ended, or Infinity while it runs. */
let commandEnd = 0
let spawnsUnderWay = 0

/** @type {Map<string, { call?: string, isTyped?: boolean }>} by id; call is that of a foreground agent */
const agents = new Map()
/** @type {Map<string, { agentId?: string, tool: string, isDeferred: boolean }>} the calls that start agents and have not returned */
export const openCalls = new Map()
/** @type {Set<string | undefined>} the threads that have shown a permission dialog since their last request */
const asking = new Set()

/**
 * @param {string | undefined} agentId
 * @returns {import("glidepath").Facts}
 */
export function factsOf(agentId) {
  if (agentId === undefined) {
    return { typed: main.isQueued || Date.now() - main.typedAt < typedFor, begunByPerson: main.isBegunByPerson, foreground: true }
  }
  const agent = agents.get(agentId)
  if (!agent) return { untraced: true }
  if (agent.isTyped) return { typed: true }
  const call = openCalls.get(agent.call ?? "")
  if (!call) return {}
  const facts = factsOf(call.agentId)
  // An agent that is to wait for the reset does so even in a typed turn, until a prompt is queued behind it.
  return call.isDeferred ? { typed: facts.foreground && main.isQueued } : facts
}

/**
 * Notes that the person has answered a thread's dialog.
 * @param {string | undefined} agentId
 */
export function noteAnswer(agentId) {
  session.canAsk = true
  if (factsOf(agentId).foreground) main.typedAt = Date.now()
}

/**
 * Notes that a thread is about to send a request.
 * @param {string | undefined} agentId
 */
export function noteRequest(agentId) {
  if (asking.delete(agentId)) noteAnswer(agentId)
  if (agentId === undefined && main.isQueued) Object.assign(main, { isQueued: false, typedAt: Date.now() }) // This request carries the prompt.
}

/** Notes that the main turn has tried to end. Whatever makes it go on is not the person. */
export function noteEnd() {
  Object.assign(main, { typedAt: 0, isBegunByPerson: false })
}

/**
 * Starts an agent, and notes whose it is.
 * @param {import("claude-code").Spawn} e
 * @param {() => Promise<import("claude-code").SpawnResult>} start
 */
export async function trace(e, start) {
  spawnsUnderWay++
  try {
    const result = await start()
    if (result.agentId) agents.set(result.agentId, { call: e.background || e.workflow ? undefined : e.tool_use_id })
    return result
  } finally {
    spawnsUnderWay--
  }
}

/**
 * The person types at the terminal, in Remote Control, or in a chat that is relayed.
 * An auto-continuation follows something that they have chosen on the screen.
 * @param {{ kind: string }} origin
 */
const isTyped = (origin) => ["composer", "bridge", "channel", "slack-ping", "auto-continuation"].includes(origin.kind)

/** @param {import("claude-code").On} on */
export function registerThreads(on) {
  on("prompt.submit", async (_, e, next) => {
    if (!isTyped(e.origin)) return next(e)
    const wasQueued = main.isQueued
    main.isQueued = session.canAsk = true
    prompts = [...prompts.slice(-20), e.text]
    commandEnd = 0 // A command that is sent as a prompt does not fork.
    if (pending.size > 0) void sync()
    const result = await next(e)
    // A hook has blocked the prompt, so the next turn is not its turn.
    if (result.drop !== undefined) {
      main.isQueued &&= wasQueued
      prompts = prompts.filter((text) => text !== e.text)
    }
    return result
  })

  on("command.run", async (_, e, next) => {
    if (!isTyped(e.origin) || e.command.startsWith("glidepath-")) return next(e)
    commandEnd = Infinity
    try {
      return await next(e)
    } finally {
      commandEnd &&= Date.now()
    }
  })

  on("turn.start", (_, e, next) => {
    if (e.agentId === undefined) {
      // A shell command that is typed after "!" raises no prompt.submit, and its output begins a turn.
      main.isBegunByPerson = main.isQueued ||= prompts.includes(e.text) || e.text.startsWith("<bash-stdout>")
      main.typedAt = 0
      prompts = prompts.filter((text) => text !== e.text)
      if (main.isBegunByPerson) {
        outbox.events.push("typed")
        void sync()
      }
    } else if (!agents.has(e.agentId) && spawnsUnderWay === 0) {
      // A forked skill is the one kind of agent that raises no agent.spawn.
      const [call] = [...openCalls].findLast(([, { tool }]) => tool === "Skill") ?? []
      if (call || Date.now() - commandEnd < forkWithin) agents.set(e.agentId, { call, isTyped: !call })
    }
    return next(e)
  })

  on("classic.PermissionRequest", async (_, e, next) => {
    const result = await next(e)
    // A question's dialog can time out, so dialog.js looks at its answer instead.
    if (!result.decision && e.tool_name !== "AskUserQuestion") asking.add(e.agent_id)
    return result
  })
}

/**
 * Notes that a thread's turn has ended.
 * @param {string | undefined} agentId
 */
export function noteComplete(agentId) {
  // A forked skill's result reaches the person through the main turn.
  if (agents.get(agentId ?? "")?.isTyped) main.isQueued = true
  if (agentId !== undefined && agents.has(agentId)) agents.set(agentId, {})
  asking.delete(agentId)
}
