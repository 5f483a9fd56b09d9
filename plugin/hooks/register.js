// glidepath's mod. It hands the program what no hook can see, and carries out
// what the program decides. Whatever goes wrong here lets the work go on.
import { registerContext } from "./context.js"
import { registerDialog } from "./dialog.js"
import { registerIdle } from "./idle.js"
import { registerPermit } from "./permit.js"
import { registerRequests } from "./requests.js"
import { registerScreen } from "./screen.js"
import { registerSession } from "./session.js"
import { registerSettings } from "./settings.js"
import { registerSpawns } from "./spawns.js"
import { registerThreads } from "./threads.js"

/** @param {import("claude-code").On} on */
export function register(on) {
  registerIdle(on)
  registerSession(on)
  registerSettings(on)
  registerThreads(on)
  registerPermit(on)
  registerRequests(on)
  registerSpawns(on)
  registerDialog(on)
  registerScreen(on)
  registerContext(on)
}
