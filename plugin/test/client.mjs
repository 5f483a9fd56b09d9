// A fake Claude Code that loads a fresh copy of the mod, with a scripted program behind it.
import { AsyncLocalStorage } from "node:async_hooks"
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setImmediate as tick } from "node:timers/promises"
import { pathToFileURL } from "node:url"

/** Lets everything run that can. The fake has no real timers, so a fixed number of turns of the loop is enough. */
export async function settle() {
  for (let i = 0; i < 50; i++) await tick()
}

export function deferred() {
  const d = {}
  d.promise = new Promise((resolve, reject) => Object.assign(d, { resolve, reject }))
  return d
}

/** A program that gives every step the same order. */
export const ordering = (order, more) => (message) => ({ orders: Object.fromEntries(message.steps.map((step) => [step.id, order])), ...more })

const matches = (matcher, e) => Object.entries(matcher).every(([key, want]) => (want instanceof RegExp ? want.test(e[key]) : [want].flat().some((one) => [e[key]].flat().includes(one))))

export async function startClient(t, { program, isInteractive = true, env = {} }) {
  // The mod keeps its state in its modules, so each test imports its own copy.
  const dir = mkdtempSync(join(tmpdir(), "mod"))
  t.after(() => rmSync(dir, { recursive: true }))
  cpSync(new URL("../hooks", import.meta.url), dir, { recursive: true })
  writeFileSync(join(dir, "package.json"), '{"type": "module"}')
  const { register } = await import(pathToFileURL(join(dir, "register.js")))

  let now = 1e12
  t.mock.method(Date, "now", () => now)
  const timers = new Set()
  /** The signal of the handler that a call descends from. The client fails such calls once it is aborted. */
  const cause = new AsyncLocalStorage()
  const after = (ms, then) => {
    const timer = { at: now + ms, then }
    timers.add(timer)
    return { cancel: () => timers.delete(timer) }
  }

  const handlers = []
  register((event, ...rest) => handlers.push({ event, matcher: rest.length > 1 ? rest[0] : {}, handle: rest.at(-1) }))
  const raise = (event, e, core = async () => ({}), signal = new AbortController().signal) => {
    const chain = handlers.filter((handler) => handler.event === event && matches(handler.matcher, e))
    const from = (i) => Object.assign((e) => (i < chain.length ? chain[i].handle($, e, from(i + 1)) : core(e)), { signal, budget: { remainingMs: 10_000 } })
    return cause.run(signal, from(0), e)
  }

  const client = {
    program,
    env,
    raise,
    used: 10,
    messages: [],
    runs: [],
    /** The requests that reached the API, each of which the test answers or refuses. */
    sent: [],
    dialogs: [],
    logs: [],
    told: [],
    watches: [],
    get last() {
      return client.messages.at(-1)
    },
    /** Moves the clock, and runs the timers that are due on the way. */
    async pass(ms) {
      const end = now + ms
      for (let timer; (timer = [...timers].sort((a, b) => a.at - b.at)[0])?.at <= end; await settle()) {
        timers.delete(timer)
        now = Math.max(now, timer.at)
        timer.then()
      }
      now = end
    },
    /** Moves the clock with nothing running, as when the client is stopped. */
    jump: (ms) => void (now += ms),
    /** Ends the waiting process, as it does when an order would change. */
    async wake() {
      for (const watch of client.watches.splice(0)) watch.resolve({})
      await settle()
    },
    async type(text, kind = "composer") {
      await raise("prompt.submit", { text, origin: { kind } })
      await settle()
    },
    async beginTurn(text, kind) {
      await client.type(text, kind)
      await raise("turn.start", { text })
      await settle()
    },
    /** Begins a thread's request, and returns what it has yielded and returned so far. */
    request(agentId) {
      const thread = { chunks: [], stop: new AbortController() }
      const api = async function* () {
        const reply = deferred()
        client.sent.push({
          agentId,
          answer: (...toolUses) => (reply.resolve({ stopReason: toolUses.length ? "tool_use" : "end_turn", toolUses, usage: {} }), settle()),
          refuse: () => (reply.resolve({ stopReason: null, toolUses: [], usage: null }), settle()),
        })
        const result = await reply.promise
        yield { kind: "engine" }
        if (result.usage) yield { kind: "text", text: "reply" }
        return result
      }
      thread.stream = raise("turn.step", { agentId, model: "claude-opus" }, api, thread.stop.signal)
      void cause.run(thread.stop.signal, async () => {
        for (let read; !(read = await thread.stream.next()).done || void (thread.result = read.value); ) thread.chunks.push(read.value)
      })
      return thread
    },
    /** Begins an Agent call, and returns its result so far. */
    call(id, core = async () => ({ started: true }), tool = "Agent") {
      const call = { stop: new AbortController() }
      void raise("tool.call", { tool, tool_use_id: id, prompt: "SECRET" }, core, call.stop.signal).then((result) => (call.result = result))
      return call
    },
  }

  const $ = {
    session: {
      id: async () => "session",
      cwd: async () => "/project",
      usage: async () => ({ rateLimits: [{ kind: "five_hour", percentUsed: client.used }] }),
      append: async ({ agentId, message }) => client.told.push([agentId, message.content[0].text]),
    },
    process: {
      hookEnv: async () => ({}),
      async run(_, init) {
        if (cause.getStore()?.aborted) throw new Error("aborted")
        const message = JSON.parse(init.stdin)
        client.runs.push(init)
        if (message.watch) client.watches.push(deferred())
        else client.messages.push(message)
        return { exitCode: 0, stdout: JSON.stringify(await (message.watch ? client.watches.at(-1).promise : client.program(message))) }
      },
    },
    env: { get: async (name) => env[name], set: async (name, value) => ((env[name] = value), {}) },
    fs: { exists: async (path) => (await raise("fs.exists", { path })).value },
    clock: { after, sleep: (ms) => new Promise((resolve) => after(ms, resolve)) },
    command: { register: async () => ({}) },
    ui: {
      log: (text) => client.logs.push(text),
      status() {},
      invalidate() {},
      async ask(question) {
        const [dialog, signal] = [deferred(), cause.getStore()]
        const show = () => (client.dialogs.push(Object.assign(dialog, { isOnScreen: true })), dialog.promise)
        signal?.addEventListener("abort", () => dialog.resolve({ deny: "aborted" }))
        // A question from outside any handler passes none of the mod's own.
        const result = await (signal ? raise("tool.call", { tool: "AskUserQuestion", questions: [{ question }] }, show, signal) : show())
        dialog.isOnScreen = false
        if (result.deny) throw new Error(`no answer (${result.deny})`)
        return result.label
      },
    },
  }
  await raise("session.start", { isInteractive })
  await settle()
  return client
}
