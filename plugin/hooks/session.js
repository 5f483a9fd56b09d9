// Tells glidepath of the session's start, its figures and its end.
import { attach, engine } from "./engine.js"
import { idle } from "./idle.js"
import { listeners, news, pending, sync } from "./steps.js"

/** What is known of the session once it has started. */
export const session = { isInteractive: false, isJob: false }

/** @param {import("claude-code").On} on */
export function registerSession(on) {
  on("session.start", async ($, e, next) => {
    attach($)
    session.isInteractive = e.isInteractive
    session.isJob = Boolean(await $.env.get("GLIDEPATH_JOB"))
    void sync()
    // The name is usage.ReleaseCommand in the program. Without the command, `glidepath allow` does the same.
    await $.command
      .register({ name: "glidepath-go", description: "Let waiting agents go on, and open glidepath's gate for 30 minutes", immediate: true })
      .catch(() => {})
    return next(e)
  })

  on("session.measure", async ($, e, next) => {
    attach($)
    if (e.changed.includes("rateLimits")) await idle($, sync(), next.signal)
    return next(e)
  })

  on("session.end", async ($, e, next) => {
    // After these two the process goes on, with another session.
    if (e.reason !== "clear" && e.reason !== "resume" && (session.isJob || pending.size > 0 || news.inFlight > 0)) {
      news.events.push("end")
      await sync()
    }
    return next(e)
  })

  listeners.push(() => {
    if (!session.isInteractive && [...pending.values()].some((entry) => entry.order?.label)) {
      void engine.liftCeiling().catch(() => {})
    }
  })
}
