import assert from "node:assert/strict"
import { test } from "node:test"
import { deferred, ordering, settle, startClient } from "./client.mjs"

const [go, wait] = [{ do: "go" }, { do: "hold", label: "waits until 14:00" }]
const permit = (inFlight, more) => ({ permit: { inFlight, upTo: { five_hour: 15 }, ms: 60_000, ...more } })

test("a permit for 3 lets 3 of 20 requests go that begin in one tick", async (t) => {
  const client = await startClient(t, { program: ordering(wait, permit(3)) })
  for (let i = 0; i < 20; i++) client.request(`agent${i}`)
  await settle()
  assert.equal(client.sent.length, 3)
  assert.equal(client.last.inFlight, 3)
})

test("under a permit no request waits for the program, though the figures move", async (t) => {
  const client = await startClient(t, { program: ordering(wait, permit(3)) })
  client.program = () => deferred().promise
  for (; client.used <= 16; client.used++) {
    client.request("a")
    await settle()
    await client.sent.at(-1).answer({ name: "Bash" })
  }
  client.request("a")
  await settle()
  assert.equal(client.sent.length, 7, "the permit ends once a reply has shown 16")
})

test("a permit does not cover a model whose cap is near, and runs out", async (t) => {
  const client = await startClient(t, { program: ordering(wait, permit(3, { except: ["opus"] })) })
  client.request("a")
  client.program = ordering(wait, permit(3))
  await settle()
  client.jump(60_000)
  client.request("b")
  await settle()
  assert.equal(client.sent.length, 0)
})

test("an agent that is stopped just after its order to go is not left in flight", async (t) => {
  const client = await startClient(t, { program: ordering(wait) })
  const stream = client.raise("turn.step", { agentId: "a", model: "m" }, () => assert.fail("it was sent"))
  const heartbeat = stream.next()
  await settle()
  await client.pass(10_000)
  assert.equal((await heartbeat).value.kind, "thinking")
  client.program = ordering(go)
  await client.wake()
  await stream.return()
  await settle()
  assert.equal(client.last.inFlight, 0)
})

test("a refused request is repeated after its wait, and leaves no trace", async (t) => {
  const client = await startClient(t, { program: (message) => ordering(message.steps[0]?.failed ? wait : go)(message) })
  const thread = client.request("a")
  await settle()
  await client.sent[0].refuse()
  client.program = ordering(go)
  await client.wake()
  await client.sent[1].answer()
  assert.deepEqual(thread.chunks.map((chunk) => chunk.kind), ["engine", "text"])
  assert.equal(thread.result.stopReason, "end_turn")
  assert.equal(client.last.inFlight, 0)
})

test("a program that fails for a moment does not end a wait, and one that is gone does", async (t) => {
  const client = await startClient(t, { program: ordering(wait) })
  client.request("a")
  await settle()
  client.program = () => Promise.reject(new Error("no such file"))
  await client.wake()
  await client.pass(1000)
  client.program = ordering(wait)
  await client.pass(1000)
  assert.equal(client.sent.length, 0)

  client.program = () => Promise.reject(new Error("no such file"))
  await client.wake()
  await client.pass(3000)
  assert.equal(client.sent.length, 1)
  assert.match(client.logs.join(), /not guarded/)
})

test("the program does not start in the session's folder, which can be gone", async (t) => {
  const client = await startClient(t, { program: ordering(wait) })
  client.request("a")
  await settle()
  assert.deepEqual([...new Set(client.runs.map((run) => run.cwd))], ["/"])
})

test("an agent stalls by the time that the client has run, and not while it was stopped", async (t) => {
  const client = await startClient(t, { program: ordering(go), env: { CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS: "10000" } })
  assert.ok(client.env.CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS > 1e9)
  const thread = client.request("a")
  await settle()
  client.jump(3_600_000)
  await client.pass(5000)
  assert.equal(client.sent.length, 1)
  await client.pass(6000)
  assert.equal(client.sent.length, 2)
  await client.pass(11_000)
  assert.match(thread.result.answer, /stalled/)
  assert.equal(client.last.inFlight, 0)
})

test("a brief goes to its own thread", async (t) => {
  const client = await startClient(t, { program: ordering(go, { briefs: { "": "main", a: "agent" } }) })
  assert.deepEqual(client.told, [[undefined, "main"], ["a", "agent"]])
})

test("a wait from before a reload does not spin", async (t) => {
  const client = await startClient(t, { program: ordering(go) })
  let hasReturned = false
  void client.raise("fs.exists", { path: "/glidepath-wait-1" }).then(() => (hasReturned = true))
  await settle()
  assert.ok(!hasReturned)
  await client.pass(10_000)
  assert.ok(hasReturned)
})

test("a permit that counts requests ends after so many", async (t) => {
  const client = await startClient(t, { program: ordering(wait, permit(9, { requests: 2 })) })
  client.program = () => deferred().promise
  for (let i = 0; i < 3; i++) client.request(`agent${i}`)
  await settle()
  await client.sent[0].answer()
  client.request("late")
  await settle()
  assert.equal(client.sent.length, 2)
})

test("a change of status ends the permit, and a figure that moves does not", async (t) => {
  const client = await startClient(t, { program: ordering(wait, permit(9)) })
  client.program = ordering(wait)
  for (const percentUsed of [10.6, 11.6, 12.1]) {
    await client.raise("session.measure", { changed: ["cost", "rateLimits"], rateLimits: [{ kind: "five_hour", percentUsed }] })
    client.request(`at ${percentUsed}`)
    await settle()
  }
  assert.deepEqual(client.sent.map((request) => request.agentId), ["at 10.6", "at 11.6"])
  assert.equal(client.messages.filter((message) => message.events.includes("status")).length, 1)
})

test("when a waiting thread is stopped, the program hears of it and the others wait on", async (t) => {
  const client = await startClient(t, { program: ordering(wait) })
  const stopped = client.request("first")
  client.request("second")
  await settle()
  stopped.stop.abort()
  await client.pass(30_000)
  assert.deepEqual(client.last.steps.map((step) => step.agentId), ["second"])
  assert.ok(!client.sent.some((request) => request.agentId === "second"))
  assert.deepEqual(client.logs, [])
})
