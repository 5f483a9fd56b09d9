// As much of Claude Code's interface for mods as register.js uses, so that it
// can be checked without the client.
declare module "claude-code" {
  export interface EngineInterface {
    session: { id(): Promise<string>; usage(): Promise<object> }
    process: {
      hookEnv(): Promise<Record<string, string>>
      run(argv: string[], init: { stdin: string; env: Record<string, string>; timeoutMs: number }): Promise<{ exitCode: number; stdout: string }>
    }
    ui: {
      log(text: string): void
      ask(question: string, options: { header: string; options: string[] }): Promise<string>
    }
  }

  interface Spawn {
    prompt: string
    description: string
    model?: string
    workflow?: { runId: string; agentIndex: number }
  }

  type Hook<Input, Result> = ($: EngineInterface, e: Input, next: (e: Input) => Promise<Result>) => Promise<Result>

  export interface On {
    (event: "session.measure", hook: Hook<{ changed: string[] }, object>): void
    (event: "tool.call", matcher: { tool: RegExp }, hook: Hook<object, object>): void
    (event: "agent.spawn", hook: Hook<Spawn, { model: string } | { deny: string }>): void
  }
}
