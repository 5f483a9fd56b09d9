// Tells glidepath of the session's start and its end.
import { attach, engine } from "./engine.js"
import { commands } from "./screen.js"
import { takeOverStalls } from "./stall.js"
import { isWait, listeners, outbox, pending, session, sync } from "./steps.js"

/** @param {import("claude-code").On} on */
export function registerSession(on) {
  on("session.start", async ($, e, next) => {
    attach($)
    session.isHeadless = !e.isInteractive
    if (e.isInteractive) void sync()
    // The gate works without any of these: `glidepath allow` stands in for the commands.
    await Promise.allSettled([
      $.env.get("GLIDEPATH_JOB").then((job) => (session.isJob = Boolean(job))),
      takeOverStalls($),
      ...Object.entries(commands).map(([name, description]) => $.command.register({ name, description, immediate: true })),
    ])
    // A script's own first request never waits, so the message after its reply is soon enough.
    if (session.isHeadless && session.isJob) void sync()
    return next(e)
  })

  on("session.end", async (_, e, next) => {
    // After these the process goes on, with another session or another copy of the mod.
    if (!["clear", "resume", "unload"].includes(e.reason) && (session.isJob || pending.size > 0 || outbox.inFlight > 0)) {
      outbox.events.push("end")
      await sync()
    } else if (e.reason === "clear" && pending.size > 0) {
      engine.after(1000, sync) // The work that waits is the next session's by then.
    }
    return next(e)
  })

  listeners.push(() => {
    if (session.isHeadless && [...pending.values()].some((entry) => isWait(entry.order))) {
      void engine.liftCeiling().catch(() => {})
    }
  })
}
