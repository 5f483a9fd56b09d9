import assert from "node:assert/strict"
import { test } from "node:test"
import { ordering, settle, startClient } from "./client.mjs"

/** A program in orange. It asks about every call that has no answer, if somebody may be there. */
function inOrange({ steps, canAsk }) {
  const asked = steps.filter((step) => step.call && !step.answer && canAsk)
  const orderFor = (step) => (asked.includes(step) ? { do: "hold" } : ["no", "text"].includes(step.answer) ? { do: "refuse", text: `${step.answer}: ` } : { do: "go" })
  const choices = [["Yes", "yes"], ["No", "no"]]
  return {
    orders: Object.fromEntries(steps.map((step) => [step.id, orderFor(step)])),
    question: asked.length > 0 ? { text: "Start?", choices, steps: asked.map((step) => step.id), timeoutMs: 120_000 } : undefined,
  }
}

/** Has a reply make two Agent calls. */
async function fanOut(client) {
  client.request()
  await settle()
  await client.sent.at(-1).answer({ name: "Agent" }, { name: "Agent" })
  const calls = [client.call("1"), client.call("2")]
  await settle()
  return () => calls.map((call) => call.result)
}

const started = { started: true }

for (const [name, end, want] of [
  ["yes", (dialog) => dialog.resolve({ label: "Yes" }), started],
  ["no", (dialog) => dialog.resolve({ label: "No" }), { deny: "no: " }],
  ["Esc", (dialog) => dialog.resolve({ deny: "The user doesn't want to proceed with this tool use." }), { deny: "no: " }],
  ["a typed text", (dialog) => dialog.resolve({ label: "only one" }), { deny: "text: only one" }],
  ["a client that cannot ask", (dialog) => dialog.resolve({ deny: "Permission to use AskUserQuestion has been denied" }), started],
  ["two minutes", (_, client) => client.pass(120_000), started],
  ["the end of its reason", (_, client) => ((client.program = ordering({ do: "go" })), client.wake()), started],
]) {
  test(`one question for two calls ends by ${name}`, async (t) => {
    const client = await startClient(t, { program: inOrange })
    const results = await fanOut(client)
    assert.deepEqual(results(), [undefined, undefined])
    await end(client.dialogs[0], client)
    await settle()
    assert.deepEqual(results(), [want, want])
    assert.deepEqual(client.dialogs.map((dialog) => dialog.isOnScreen), [false])
    assert.doesNotMatch(JSON.stringify(client.messages), /SECRET|only one/)
  })
}

test("when one of its calls is stopped, a question is still put for the other", async (t) => {
  const client = await startClient(t, { program: inOrange })
  client.request()
  await settle()
  await client.sent[0].answer({ name: "Agent" }, { name: "Agent" })
  const [stopped, other] = [client.call("1"), client.call("2")]
  await settle()
  stopped.stop.abort()
  await client.pass(30_000)
  assert.equal(other.result, undefined)
  const shown = client.dialogs.filter((dialog) => dialog.isOnScreen)
  assert.equal(shown.length, 1)
  shown[0].resolve({ label: "No" })
  await settle()
  assert.deepEqual(other.result, { deny: "no: " })
})

test("an empty room is not asked again until the person is back", async (t) => {
  const client = await startClient(t, { program: inOrange })
  await fanOut(client)
  await client.pass(120_000)
  assert.deepEqual((await fanOut(client))(), [started, started])
  await client.beginTurn("I am back")
  await fanOut(client)
  assert.equal(client.dialogs.length, 2)
})

test("only the next reply's calls are marked as following a typed text", async (t) => {
  const client = await startClient(t, { program: inOrange })
  await fanOut(client)
  client.dialogs[0].resolve({ label: "yes go ahead" })
  await settle()
  assert.deepEqual((await fanOut(client))(), [started, started])
  assert.deepEqual((await fanOut(client))(), [undefined, undefined])
})

test("a yes to an agent is none to a workflow of the same reply", async (t) => {
  const client = await startClient(t, { program: inOrange })
  client.request()
  await settle()
  await client.sent[0].answer({ name: "Agent" }, { name: "Workflow" })
  const agent = client.call("1")
  await settle()
  client.dialogs[0].resolve({ label: "Yes" })
  await settle()
  const workflow = client.call("2", undefined, "Workflow")
  await settle()
  assert.deepEqual([agent.result, workflow.result, client.dialogs.length], [started, undefined, 2])
})
