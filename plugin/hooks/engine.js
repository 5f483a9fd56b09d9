// The client's services, for work that belongs to no one handler. The client wants
// `$` spelled out at each call, so it cannot be kept in a variable itself.

/** @param {import("claude-code").EngineInterface} $ */
function servicesOf($) {
  return {
    sessionId: () => $.session.id(),
    usage: () => $.session.usage(),
    cwd: () => $.session.cwd(),
    hookEnv: () => $.process.hookEnv(),
    // The session's own folder can be removed while its agents wait, and a program cannot start in one that is gone.
    /** @type {(argv: string[], env: Record<string, string>, stdin: string, timeoutMs: number) => Promise<{ exitCode: number, stdout: string }>} */
    run: (argv, env, stdin, timeoutMs) => $.process.run(argv, { env, stdin, timeoutMs, cwd: "/" }),
    /** @type {(agentId: string | undefined, text: string) => Promise<object>} */
    tell: (agentId, text) => $.session.append({ agentId, message: { type: "user", content: [{ type: "text", text }] } }),
    /** @type {(ms: number, then: () => void) => { cancel(): void }} */
    after: (ms, then) => $.clock.after(ms, then),
    /** @type {(ms: number) => Promise<void>} */
    sleep: (ms) => $.clock.sleep(ms),
    /** @type {(question: string, options: string[]) => Promise<string>} */
    ask: (question, options) => $.ui.ask(question, { header: "Budget", options }),
    /** @type {(text: string) => void} */
    log: (text) => $.ui.log(text),
    /** @type {(text: string | undefined) => void} */
    status: (text) => $.ui.status(text),
    redraw: () => $.ui.invalidate("ui.render"),
    // `claude -p` kills its background agents ten minutes after its last turn, unless this is 0.
    liftCeiling: () => $.env.set("CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "0"),
  }
}

/** @type {ReturnType<typeof servicesOf>} */
export let engine

/** @param {import("claude-code").EngineInterface} $ */
export function attach($) {
  engine ??= servicesOf($)
}

/** @typedef {<T>(task: () => T | Promise<T>) => Promise<T>} Runner */

/**
 * Returns a function that runs tasks as a part of the present handler, whoever hands them in.
 * The client counts a call as that of the handler it descends from, through any number of promises.
 * @returns {Runner}
 */
export function runnerHere() {
  /** @type {(() => void)[]} */
  const tasks = []
  let wake = () => {}
  void (async () => {
    for (;;) {
      await new Promise((resolve) => (wake = () => resolve(undefined)))
      for (const run of tasks.splice(0)) run()
    }
  })()
  return (task) =>
    new Promise((resolve) => {
      tasks.push(() => resolve((async () => task())()))
      wake()
    })
}

/** Runs a task outside of any handler. Esc aborts a handler's calls, so work that all threads share starts here. */
export const detached = runnerHere()
