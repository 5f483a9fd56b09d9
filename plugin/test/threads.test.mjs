import assert from "node:assert/strict"
import { test } from "node:test"
import { deferred, ordering, settle, startClient } from "./client.mjs"

/** Every request waits, as at the reserve, unless it is the person's. */
const atTheReserve = ({ steps }) => ({
  orders: Object.fromEntries(steps.map((step) => [step.id, step.typed || step.call ? { do: "go" } : { do: "hold", label: "waits" }])),
})

/** Begins a request, and says whether it was sent. */
async function goes(client, agentId) {
  const before = client.sent.length
  client.request(agentId)
  await settle()
  return client.sent.length > before
}

test("a typed turn is the person's for two minutes, and again when they type", async (t) => {
  const client = await startClient(t, { program: atTheReserve })
  await client.beginTurn("a long task")
  assert.deepEqual(client.last.events, ["typed"])
  assert.ok(await goes(client))
  await client.sent[0].answer({ name: "Bash" })
  await client.pass(120_000)
  assert.ok(!(await goes(client)))
  assert.ok(client.last.steps[0].begunByPerson)
  await client.type("how far are you?", "bridge")
  assert.equal(client.sent.length, 2)
})

test("a turn that has tried to end, or that nobody typed, is not the person's", async (t) => {
  const client = await startClient(t, { program: atTheReserve })
  await client.beginTurn("/goal make it pass")
  assert.ok(await goes(client))
  await client.sent[0].answer()
  assert.ok(!(await goes(client)))
  assert.ok(!client.last.steps[0].begunByPerson)

  await client.beginTurn("check the build", "scheduled-trigger")
  assert.ok(!(await goes(client)))
})

test("a job's typed turn is asked about, and a script's main turn is not", async (t) => {
  const job = await startClient(t, { program: ordering({ do: "hold" }), env: { GLIDEPATH_JOB: "j" } })
  await job.beginTurn("hello")
  assert.ok(!(await goes(job)))
  assert.ok(await goes(await startClient(t, { program: ordering({ do: "hold" }), isInteractive: false })))
})

test("answering a permission dialog counts as typing, unless a hook answered", async (t) => {
  const client = await startClient(t, { program: atTheReserve })
  await client.raise("classic.PermissionRequest", { tool_name: "Bash" }, async () => ({ decision: {} }))
  assert.ok(!(await goes(client)))
  await client.raise("classic.PermissionRequest", { tool_name: "Bash" })
  assert.ok(await goes(client))
})

test("a foreground agent is its turn's, until it moves to the background", async (t) => {
  const client = await startClient(t, { program: atTheReserve })
  await client.beginTurn("use an agent")
  const inForeground = deferred()
  client.call("c", () => inForeground.promise)
  await settle()
  await client.raise("agent.spawn", { tool_use_id: "c", background: false }, async () => ({ agentId: "near" }))
  await client.raise("agent.spawn", { tool_use_id: "c", background: true }, async () => ({ agentId: "far" }))
  assert.ok(await goes(client, "near"))
  assert.ok(!(await goes(client, "far")))
  inForeground.resolve({})
  await settle()
  assert.ok(!(await goes(client, "near")))
})

test("a forked skill that the person typed is theirs, and so is the turn that reports it", async (t) => {
  const client = await startClient(t, { program: atTheReserve })
  await client.raise("command.run", { command: "audit", origin: { kind: "composer" } }, () => client.raise("turn.start", { agentId: "fork" }))
  await client.pass(600_000)
  assert.ok(await goes(client, "fork"))
  await client.raise("turn.complete", { agentId: "fork" })
  await client.beginTurn("<task-notification>", "task-notification")
  assert.ok(await goes(client))

  await client.raise("turn.start", { agentId: "other" })
  assert.ok(!(await goes(client, "other")))
  assert.ok(client.last.steps.at(-1).untraced)
})

test("a prompt that a hook has blocked leaves the next turn unattended", async (t) => {
  const client = await startClient(t, { program: atTheReserve })
  await client.raise("prompt.submit", { text: "go on", origin: { kind: "composer" } }, async () => ({ drop: "the cache is cold" }))
  await client.beginTurn("go on", "scheduled-trigger")
  assert.ok(!(await goes(client)))
})

for (const [kind, want] of Object.entries({ channel: true, "slack-ping": true, "auto-continuation": true, peer: false, "task-notification": false })) {
  test(`a prompt from ${kind} is ${want ? "" : "not "}the person's`, async (t) => {
    const client = await startClient(t, { program: atTheReserve })
    await client.beginTurn("hello", kind)
    assert.equal(await goes(client), want)
  })
}

test("a foreground agent that is to wait for the reset does so until a prompt is queued behind it", async (t) => {
  const client = await startClient(t, { program: ordering({ do: "go", label: "waits" }) })
  await client.beginTurn("use an agent")
  await goes(client)
  client.call("c", () => deferred().promise)
  await client.sent[0].answer({ name: "Agent" })
  client.program = atTheReserve
  await client.raise("agent.spawn", { tool_use_id: "c", background: false }, async () => ({ agentId: "near" }))
  assert.ok(!(await goes(client, "near")))
  await client.type("are you there?")
  assert.equal(client.sent.at(-1).agentId, "near")
})

test("the turn that answers a typed shell command is the person's", async (t) => {
  const client = await startClient(t, { program: atTheReserve })
  await client.raise("turn.start", { text: "<bash-stdout>ok</bash-stdout><bash-stderr></bash-stderr>" })
  assert.ok(await goes(client))
})
