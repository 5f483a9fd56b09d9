// What the mod and `glidepath gate` say to each other. The other end is in
// cmd/internal/hook/gate, in mod.go, orders.go and watch.go.
declare module "glidepath" {
  /** The next thing that a thread wants to do. Without `call` or `spawn` it is a request. */
  export interface Step {
    /** The agent whose step it is. The session's own conversation has none. */
    agentId?: string
    model?: string
    /** Set for a request that has been sent and got no reply. */
    failed?: boolean
    /** A tool call that may start agents, without its prompt. */
    call?: object
    /** Set while the reply that makes the call is still coming. */
    streaming?: boolean
    /** A workflow's next agent, without its prompt. */
    spawn?: object
    /** The user's answer to a question about the step. */
    answer?: string
    /** That of the step's last order. */
    memo?: Memo
  }

  /** All that is pending in one client, and what has happened since its last message. */
  export interface Message {
    /** The session's figures, as the client gives them. */
    usage: object
    /** The requests that were let go and have not ended. */
    inFlight: number
    replies: number
    /** How long ago the latest of those replies ended. */
    replyAgeMs: number
    /** How many others ended while it was under way. The figures may leave those out. */
    overlap: number
    events: ("start" | "release" | "end")[]
    /** The ids of calls that were let go and did not run. */
    unused: string[]
    /** How many more agents the replies under question ask for. */
    unseen: number
    steps: (Step & { id: string })[]
  }

  /** Asks for a reply once an order would change. `said` is that of the last watch's reply. */
  export interface Watch {
    watch: { said?: string }
  }

  export interface Memo {
    verdict?: string
  }

  export interface Order {
    do: "go" | "hold" | "refuse"
    /** For the step's thread. */
    text?: string
    /** For the agent's row on the screen. */
    label?: string
    /** The model to start an agent on instead. */
    model?: string
    memo?: Memo
  }

  export interface Question {
    text: string
    choices: { label: string; answer: string }[]
    /** The ids of the steps that the answer is for. */
    steps: string[]
  }

  export interface Reply {
    /** By the id of a step. */
    orders?: Record<string, Order>
    /** By model: how many requests may be under way at once without a message, and for how long. */
    permits?: Record<string, { inFlight: number; ms: number }>
    question?: Question
    /** Stays under the prompt. */
    status?: string
    /** Each is shown once. */
    notices?: string[]
    /** The answer to the slash command. */
    released?: string
    /** From a watch: the last line that it gave an unattended user. */
    said?: string
  }
}
