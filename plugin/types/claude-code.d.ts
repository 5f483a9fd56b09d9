// As much of Claude Code's interface for mods as this one uses, so that it can
// be checked without the client.
declare module "claude-code" {
  export interface EngineInterface {
    session: {
      id(): Promise<string>
      cwd(): Promise<string>
      usage(): Promise<Usage>
      append(row: { agentId?: string; message: { type: "user"; content: { type: "text"; text: string }[] } }): Promise<object>
      usage(options: { breakdown: "summary" }): Promise<{ context: { breakdown?: ContextBreakdown } }>
    }
    process: {
      hookEnv(): Promise<Record<string, string>>
      run(argv: string[], init: { stdin: string; env: Record<string, string>; timeoutMs: number; cwd?: string }): Promise<{ exitCode: number; stdout: string }>
    }
    env: { get(name: string): Promise<string | undefined>; set(name: string, value: string): Promise<{ deny?: string }> }
    fs: { exists(path: string): Promise<boolean> }
    clock: { sleep(ms: number, options?: { signal: AbortSignal }): Promise<void>; after(ms: number, then: () => void): { cancel(): void } }
    command: { register(command: { name: string; description: string; immediate: true }): Promise<object> }
    ui: {
      log(text: string): void
      status(text: string | undefined): void
      invalidate(event: "ui.render"): void
      ask(question: string, options: { header: string; options: string[] }): Promise<string>
    }
  }

  export interface Usage {
    rateLimits: { kind: string; percentUsed: number }[]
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

  export interface ToolCall {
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
    result?: { answers?: Record<string, string> }
  }

  export interface Spawn {
    tool_use_id: string
    background: boolean
    prompt: string
    description: string
    parentAgentId?: string
    model?: string
    workflow?: { runId: string; agentIndex: number }
  }

  export interface SpawnResult {
    agentId?: string
    deny?: string
  }

  interface Command {
    command: string
    args: string
    origin: { kind: string }
  }

  interface Dispatch {
    signal: AbortSignal
    budget: { remainingMs: number }
  }

  type Hook<Input, Result> = ($: EngineInterface, e: Input, next: ((e: Input) => Promise<Result>) & Dispatch) => Promise<Result>

  type Stream = AsyncGenerator<TurnStepChunk, TurnStepResult>

  export interface Settings {
    hooks?: Record<string, { matcher?: string; hooks?: { command?: string }[] }[]>
  }

  export interface On {
    (event: "settings.read", hook: Hook<{ source?: string; layers: { source: string; settings: Settings }[] }, { value: Settings }>): void
    (event: "session.start", hook: Hook<{ isInteractive: boolean }, object>): void
    (event: "prompt.submit", hook: Hook<{ text: string; origin: { kind: string } }, { drop?: string }>): void
    (event: "turn.start", hook: Hook<{ text: string; agentId?: string }, object>): void
    (event: "classic.PermissionRequest", hook: Hook<{ tool_name: string; agent_id?: string }, { decision?: object }>): void
    (event: "session.measure", matcher: { changed: "rateLimits" }, hook: Hook<Usage, object>): void
    (event: "session.end", hook: Hook<{ reason: string }, object>): void
    (event: "turn.step", hook: ($: EngineInterface, e: TurnStepInput, next: ((e: TurnStepInput) => Stream) & Dispatch) => Stream): void
    (event: "turn.complete", hook: Hook<{ agentId?: string }, object>): void
    (event: "tool.call", matcher: { tool: string | string[] }, hook: Hook<ToolCall, ToolResult>): void
    (event: "agent.spawn", hook: Hook<Spawn, SpawnResult>): void
    (event: "command.run", hook: Hook<Command, object>): void
    (event: "command.run", matcher: { command: RegExp }, hook: Hook<Command, { text?: string; isTextDisplayOnly?: true }>): void
    (event: "ui.render", matcher: { component: "AgentRow" }, hook: Hook<{ props: { id: string; label: string } }, object>): void
    (event: "fs.exists", matcher: { path: RegExp }, hook: Hook<{ path: string }, { value: boolean }>): void
  }
}

// A mod has these web globals, and no DOM.
interface AbortSignal {
  readonly aborted: boolean
}
declare const crypto: { randomUUID(): string }
