// What the mod and `glidepath gate` say to each other. The other end is
// cmd/internal/gate/mod. A new key must be one that may be missing, since the mod
// of a session that was open during an upgrade does not send it.
declare module "glidepath" {
  /** The next thing that a thread wants to do. Without `call` or `spawn` it is a request. */
  export interface Step {
    /** The agent whose step it is. The main turn has none. */
    agentId?: string
    model?: string
    /** Set for a request that has been sent and got no reply. */
    failed?: boolean
    /** A tool call that may start agents, without its prompt. */
    call?: { tool_use_id?: string }
    /** A workflow's next agent, without its prompt. */
    spawn?: object
  }

  /** What can change about a step while it is pending. policy.Step says what each means. */
  export interface Facts {
    typed?: boolean
    begunByPerson?: boolean
    foreground?: boolean
    untraced?: boolean
    streaming?: boolean
    answer?: string
    /** How long ago a failed request's last wait ended. */
    freedAgeMs?: number
  }

  /** All that is pending in one client, and what has happened since its last message. */
  export interface Message {
    /** The session's figures, as the client gives them. */
    usage: object
    /** The requests that were let go and have not ended. */
    inFlight: number
    /** How many replies have come since the last message, and the model of each. */
    replies: number
    models?: string[]
    /** How long ago the latest of those replies ended, and the earliest of their requests was sent. */
    replyAgeMs?: number
    requestAgeMs?: number
    /** How many others ended while the latest was under way. The figures may leave those out. */
    overlap: number
    /** "typed" says that the person has begun a turn, and "status" that the account's status has changed though no figure has. */
    events: ("start" | "typed" | "status" | "end")[]
    /** The session of the client's last message, which /clear changes. */
    previousSession: string
    command?: { name: string; args: string }
    /** The ids of calls that were let go and did not run. */
    unused: string[]
    /** How many more agents the replies under question ask for. */
    unseen: number
    /** The threads that a brief can reach: agents by their ids, and the main turn as "". */
    threads: string[]
    steps: (Step & Facts & { id: string })[]
  }

  /** Asks for a response once an order would change. `said` is that of the last watch's response. */
  export interface Watch {
    watch: { said?: string }
  }

  export interface Order {
    do: "go" | "hold" | "refuse"
    /** For the step's thread. */
    text?: string
    /** Set for work that waits, and shown on its agent's row. */
    label?: string
    /** The model to start an agent on instead. */
    model?: string
  }

  /** Lets requests go without a message. policy.Permit says what each key means. */
  export interface Permit {
    inFlight: number
    requests?: number
    upTo: Record<string, number>
    except?: string[]
    ms: number
  }

  export interface Question {
    text: string
    choices: [label: string, answer: string][]
    /** The ids of the steps that the answer is for. */
    steps: string[]
    timeoutMs: number
  }

  export interface Response {
    /** By the id of a step. */
    orders?: Record<string, Order>
    permit?: Permit
    question?: Question
    /** Stays under the prompt. */
    status?: string
    /** Each is shown once. */
    notices?: string[]
    /** News for the model, by thread. */
    briefs?: Record<string, string>
    /** That of a slash command. */
    output?: string
    /** From a watch: the last sentence that it gave a script's user. */
    said?: string
  }
}
