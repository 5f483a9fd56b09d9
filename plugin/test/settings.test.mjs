import assert from "node:assert/strict"
import { test } from "node:test"
import { ordering, startClient } from "./client.mjs"

const group = (...commands) => ({ hooks: commands.map((command) => ({ type: "command", command })) })

async function read(t, value, e = {}) {
  const client = await startClient(t, { program: ordering({ do: "go" }) })
  return (await client.raise("settings.read", { layers: [{ source: "user", settings: value }], ...e }, async () => ({ value }))).value
}

test("only glidepath's own brief after a tool call is hidden", async (t) => {
  const ours = ["/bin/glidepath-hook brief", "'/a b/glidepath' brief", "C:/'Program Files/glidepath-hook.exe' brief", "glidepath brief", '"$HOME"/bin/glidepath brief', '"$HOME/a b/glidepath" brief']
  const others = ["/bin/glidepath-hook gate", "lint && glidepath brief", "glidepath brief | tee log", "other brief", "/bin/my-glidepath brief", "ssh host /bin/glidepath brief", undefined]
  const settings = { model: "opus", hooks: { SessionStart: [group(ours[0])], PostToolUse: [group(...ours), group(ours[0], ...others)] } }
  assert.deepEqual(await read(t, settings), { model: "opus", hooks: { SessionStart: [group(ours[0])], PostToolUse: [group(...others)] } })
})

test("one file's settings, and those beside an organisation's hooks, stay as they are", async (t) => {
  const settings = { hooks: { PostToolUse: [group("glidepath brief")] } }
  assert.equal(await read(t, settings, { source: "user" }), settings)
  assert.equal(await read(t, settings, { layers: [{ source: "policy", settings: { hooks: {} } }] }), settings)
})
