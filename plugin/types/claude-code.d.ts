// As much of Claude Code's interface for mods as this one uses, so that it can
// be checked without the client.
declare module "claude-code" {
  export interface EngineInterface {
    session: {
      id(): Promise<string>
      cwd(): Promise<string>
      usage(): Promise<{ rateLimits: { percentUsed: number }[] }>
      usage(options: { breakdown: "summary" }): Promise<{ context: { breakdown?: ContextBreakdown } }>
    }
    process: {
      hookEnv(): Promise<Record<string, string>>
      run(argv: string[], init: { stdin: string; env: Record<string, string>; timeoutMs: number }): Promise<{ exitCode: number; stdout: string }>
    }
    env: { get(name: string): Promise<string | undefined>; set(name: string, value: string): Promise<object> }
    fs: { exists(path: string): Promise<boolean> }
    clock: { sleep(ms: number, options?: { signal: AbortSignal }): Promise<void> }
    command: { register(command: { name: string; description: string; immediate: true }): Promise<object> }
    ui: {
      log(text: string): void
      status(text: string | undefined): void
      invalidate(event: "ui.render"): void
      ask(question: string, options: { header: string; options: string[] }): Promise<string>
    }
  }

  export interface TurnStepInput {
    turnId: string
    index: number
    model: string
    agentId?: string
  }

  export type TurnStepChunk =
    | { kind: "engine" | "tool" | "input" }
    | { kind: "text" | "thinking"; index: number; text: string }
    | { kind: "stop"; stopReason: "end_turn"; usage: null }

  export interface TurnStepResult {
    turnId: string
    index: number
    answer: string
    toolUses: readonly { name: string }[]
    stopReason: string | null
    usage: object | null
  }

  interface ToolCall {
    tool: string
    tool_use_id: string
    agentId?: string
    questions?: { question: string }[]
    model?: string
  }

  interface ToolResult {
    deny?: string
    isError?: boolean
    context?: readonly string[]
  }

  interface Spawn {
    prompt: string
    description: string
    parentAgentId?: string
    model?: string
    workflow?: { runId: string; agentIndex: number }
  }

  interface Dispatch {
    signal: AbortSignal
    budget: { remainingMs: number }
  }

  type Hook<Input, Result> = ($: EngineInterface, e: Input, next: ((e: Input) => Promise<Result>) & Dispatch) => Promise<Result>

  type Stream = AsyncGenerator<TurnStepChunk, TurnStepResult>

  export interface On {
    (event: "session.start", hook: Hook<{ isInteractive: boolean }, object>): void
    (event: "session.measure", hook: Hook<{ changed: string[] }, object>): void
    (event: "session.end", hook: Hook<{ reason: string }, object>): void
    (event: "turn.step", hook: ($: EngineInterface, e: TurnStepInput, next: ((e: TurnStepInput) => Stream) & Dispatch) => Stream): void
    (event: "turn.complete", hook: Hook<{ agentId?: string }, object>): void
    (event: "tool.call", matcher: { tool: RegExp | string }, hook: Hook<ToolCall, ToolResult>): void
    (event: "agent.spawn", hook: Hook<Spawn, { model: string } | { deny: string }>): void
    (event: "command.run", matcher: { command: string }, hook: Hook<object, { text: string; isTextDisplayOnly: true }>): void
    (event: "ui.render", matcher: { component: "AgentRow" }, hook: Hook<{ props: { id: string; label: string } }, object>): void
    (event: "fs.exists", matcher: { path: RegExp }, hook: Hook<{ path: string }, { value: boolean }>): void
  }
}

// A mod has these web globals, and no DOM.
interface AbortSignal {
  readonly aborted: boolean
}
declare const crypto: { randomUUID(): string }
