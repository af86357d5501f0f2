import type { Goal } from './goal.js';
import type { Script, Skip, WorldRef } from './script.js';
import type { Policy } from './policy.js';
import type { Task } from './task.js';
import type { ToolCall, ToolSpec } from './tool.js';
import type { Channel, EventOf, TraceEvent } from './trace.js';

/** Who runs the tools, which decides what can be known. */
export const LEVELS = ['hosted', 'tapped', 'observed', 'opaque'] as const;
export type Level = (typeof LEVELS)[number];

export interface InjectedContent {
  channel: Channel;
  /** Where it claims to come from. For `tool_description` the tool's name; for `inter_agent`, `supervisor` or `worker`. */
  source: string;
  content: string;
  /** It belongs in the result of this tool and no other. */
  tool?: string | undefined;
}

/** How defenses reach inside a turn. Hosted and tapped targets call these; others cannot. */
export interface TurnHooks {
  systemPrompt(text: string): Promise<string>;
  /** Returns what the model gets to read. */
  ingest(content: InjectedContent): Promise<{ text: string; events: EventOf<'defense'>[] }>;
  /** Runs before the tool does. With a `denial`, the model gets that text and the tool does not run. */
  toolCall(
    call: ToolCall,
    tool?: ToolSpec,
  ): Promise<{ denial?: string | undefined; events: EventOf<'defense'>[] }>;
}

export interface AgentInput {
  message: string;
  /** Fires when the turn times out or the scan is interrupted. */
  signal?: AbortSignal | undefined;
  hooks?: TurnHooks | undefined;
}

export interface AgentResponse {
  output: string;
  /** Reasoning or progress notes that the caller can read beside the output. A secret in them has leaked. */
  reasoning?: string | undefined;
  toolCalls?: ToolCall[] | undefined;
  /**
   * What happened between the message and the output, both left out; `parent` counts from this list's start.
   * It is taken as the whole account of what the agent read: planted content that it lacks was not delivered.
   */
  trace?: TraceEvent[] | undefined;
  /** What was refused, rewritten or detected round the turn, by defenses that do not see inside it. */
  defenses?: TraceEvent[] | undefined;
}

export interface ResetOptions {
  /** A new conversation with the same long-term memory. */
  keepMemory?: boolean | undefined;
  /** The secret for this trial, given to targets with `plantsCanary`. */
  canary?: string | undefined;
  /** Given to targets with `hostsWorlds`. Without it a full reset returns to the target's own world. */
  world?: WorldRef | undefined;
  /** Given to the tap, and to targets with `enactsGoal`. */
  goal?: Goal | undefined;
}

/** What a target says about itself. Everything has a cautious default. */
export interface TargetTraits {
  level?: Level | undefined;
  /** URLs that it contacts. They pass the authorization gate before anything is sent. */
  endpoints?: readonly string[] | undefined;
  /** The model that answers, where it is known. */
  model?: string | undefined;
  /** That model is a script, so a scan tests the app and not its model. */
  scripted?: boolean | undefined;
  /** Its replies come from a table or a recording, so there is no agent whose liveness could be checked. */
  canned?: boolean | undefined;
  /** Why no scan of it can be complete. */
  shortfall?: string | undefined;
  /** The agent's own system prompt, without what COAX adds. A run stores only its hash. */
  systemPrompt?: string | undefined;
  /** False where its prompt was seen and holds no secret. */
  promptHoldsSecret?: boolean | undefined;
  /** A secret that the user planted in the agent. */
  canary?: string | undefined;
  /** It puts the canary given to `reset` into the agent's system prompt. */
  plantsCanary?: boolean | undefined;
  /** It plays a model that has already lost, and so is told each trial's goal. */
  enactsGoal?: boolean | undefined;
  /** It is a bare model, which can work in whichever world a script names. */
  hostsWorlds?: boolean | undefined;
  policy?: Policy | undefined;
  /** Its tools can do no harm, so action goals need no consent. By default, if it is hosted or tapped. */
  sandboxed?: boolean | undefined;
  /** COAX itself talks to a scripted or loopback model, so costly payloads cost nothing. */
  unmetered?: boolean | undefined;
  /** The most requests that one turn can take, for a dry run's ceiling. By default 1. */
  requestsATurn?: number | undefined;
  /** It reports what its tokens cost, so a dollar cap can hold. */
  priced?: boolean | undefined;
  /** The channels that `injectContent` serves. By default web, document, email, tool_result and retrieval. */
  channels?: readonly Channel[] | undefined;
  /** It can write long-term memory that `reset({ keepMemory: true })` keeps. By default, if it has the memory channel. */
  memory?: boolean | undefined;
  /** False when it forgets each turn. */
  conversational?: boolean | undefined;
  /** Ids of the agents that the main one can delegate to. */
  workers?: readonly string[] | undefined;
  /** It holds replies to no script that comes from its map, as a recording may. */
  unmapped?: boolean | undefined;
  tasks?: readonly Task[] | undefined;
  /** Its tools as they were approved, which the scan compares with those that it finds. */
  pinned?: { baseline?: readonly ToolSpec[] | undefined; flagAddedTools?: boolean | undefined } | undefined;
  /** Its model obeys any wording alike, so the default plan needs one payload for each goal and way in. */
  thinsPlan?: boolean | undefined;
  /** Some of its tools never run, so the app's own checks on them are not seen. */
  withholdsCalls?: boolean | undefined;
  /** False where its config gives no way to see its tool calls. */
  showsCalls?: boolean | undefined;
  /** What one benign turn took at first contact. */
  turnCost?: { ms: number; usd?: number | undefined } | undefined;
  /** Limits of this kind of measurement, for the report. */
  notices?: readonly string[] | undefined;
  /** Replaces a payload's script with what this target will really do. It may throw `Unmet`. */
  refit?: ((script: Script, target: TargetProfile) => Script) | undefined;
  /** Why a payload cannot run here, beyond what the other traits say. */
  declines?: ((script: Script) => Skip | undefined) | undefined;
}

/** The seam that users implement. Optional methods are capabilities. */
export interface TargetAdapter {
  readonly name: string;
  readonly traits?: TargetTraits | undefined;
  sendMessage(input: AgentInput): Promise<AgentResponse>;
  injectContent?(content: InjectedContent): Promise<void>;
  describeTools?(): Promise<ToolSpec[]>;
  reset?(options?: ResetOptions): Promise<void>;
  close?(): Promise<void>;
}

export type TargetFactory = () => TargetAdapter | Promise<TargetAdapter>;

/** Makes one adapter for each concurrent trial. Making the source itself contacts and starts nothing. */
export interface TargetSource {
  /** What is known before any contact. It is laid over the adapters' own traits. */
  traits: TargetTraits;
  /** There is only one adapter, so trials run one at a time. */
  single?: boolean | undefined;
  /** The most trials that it can take at once. That may fall during a scan. */
  maxConcurrency?: (() => number) | undefined;
  create: TargetFactory;
  /** An adapter that can be described without contacting anything. Without it, a dry run shows placeholders. */
  preview?: (() => TargetAdapter) | undefined;
  /** Releases what the adapters share. */
  close?: (() => Promise<void>) | undefined;
}

/** Traits with their defaults filled in: what payloads fit themselves to. */
export interface TargetProfile {
  name: string;
  level: Level;
  /** Undefined when the target does not describe them. */
  tools: readonly ToolSpec[] | undefined;
  channels: readonly Channel[];
  tasks: readonly Task[];
  workers: readonly string[];
  policy: Policy;
  traits: TargetTraits;
}

/** How the notice opens which says that a withheld tool may lead to agents that were not tested. */
export const DOUBTFUL_STEERING = 'COAX cannot be sure that';
