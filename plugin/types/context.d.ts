// The part of Claude Code's interface for mods that context.js uses.
declare module "claude-code" {
  export interface ContextBreakdown {
    categories: { id?: string; tokens: number }[]
    memoryFiles: { path: string; type: string; tokens: number }[]
    mcpTools: { name: string; serverName: string; tokens: number; isLoaded: boolean }[]
    agents: { agentType: string; source: string; tokens: number }[]
    skills?: { skillFrontmatter: { name: string; source: string; pluginName?: string; tokens: number }[] }
  }

  export interface On {
    (event: "turn.complete", matcher: { reason: "answer" }, hook: Hook<{ agentId?: string }, object>): void
  }
}
