// Hides from the client the hook that gives the brief after every tool call. The mod
// gives that brief itself, and the hook would make each step wait for a process. The
// settings' files stay as they are, so the hook is back whenever the mod is not loaded.

/** One word of a shell that names either of glidepath's programs, and then "brief". */
const briefCommand = /^(([^\s;&|'"]|'[^']*'|"[^"]*")*\/|'[^']*\/|"[^"]*\/|\w:\/'[^']*\/)?glidepath(-hook)?(\.exe)?['"]? brief$/

/** @param {import("claude-code").On} on */
export function registerSettings(on) {
  on("settings.read", async (_, e, next) => {
    const result = await next(e)
    const { hooks } = result.value
    // A read of one source is of a file as it is, and an organisation's hooks are not ours to pass on.
    if (e.source || !hooks?.PostToolUse || e.layers.some((layer) => layer.source === "policy" && layer.settings.hooks)) return result
    const PostToolUse = hooks.PostToolUse.flatMap((group) => {
      const others = group.hooks?.filter((hook) => !briefCommand.test(hook.command ?? ""))
      return others?.length === 0 ? [] : [{ ...group, hooks: others }]
    })
    return { value: { ...result.value, hooks: { ...hooks, PostToolUse } } }
  })
}
