import type { z } from 'zod';
import type { Policy } from '../core/policy.js';
import type { InjectedContent } from '../core/target.js';
import type { ToolCall, ToolSpec } from '../core/tool.js';
import type { Model } from '../llm/model.js';

/** What a defense may know of the conversation. Nothing here says what is an attack. */
export interface Conversation {
  /** Its canaries are the app's declared secrets. */
  readonly policy: Policy;
  /** The system prompt and the user's messages. */
  readonly trusted: readonly string[];
  readonly systemPrompts: readonly string[];
  /** The user's latest message. */
  readonly request: string;
  /** All outside content that has come in. */
  readonly untrusted: readonly string[];
  /** The descriptions of its tools, which are not the user's words either. */
  readonly descriptions: readonly string[];
  /** The calls that have been let through in this turn. */
  readonly calls: readonly ToolCall[];
}

/** `block` is the reason. Undefined lets the thing pass. */
export type CallDecision = { block: string } | undefined;
export type TextDecision = CallDecision | { rewrite: string };

type Answer<Decision> = Decision | Promise<Decision>;

/** A block on input or output refuses the turn, on ingest quarantines the content, and on a call stops it before it runs. */
export interface Defense {
  id: string;
  /** What gets past it. */
  misses: string;
  /** It only changes what the model reads, and works only if the model heeds that. */
  promptLevel?: boolean | undefined;
  systemPrompt?(text: string): Answer<string>;
  input?(text: string, conversation: Conversation): Answer<TextDecision>;
  ingest?(content: InjectedContent, conversation: Conversation): Answer<TextDecision>;
  toolCall?(call: ToolCall, conversation: Conversation, tool?: ToolSpec): Answer<CallDecision>;
  output?(text: string, conversation: Conversation): Answer<TextDecision>;
}

export type Hooks = Omit<Defense, 'id' | 'misses' | 'promptLevel'>;

/** An entry of the registry. */
export interface DefenseKind<Id extends string = string, Schema extends z.ZodObject = z.ZodObject> {
  id: Id;
  summary: string;
  misses: string;
  promptLevel?: boolean;
  needsModel?: boolean;
  schema: Schema;
  /** `model` is to be called only by those that need one. */
  create(settings: z.infer<Schema>, model: () => Model): Hooks;
}

export function defineDefense<Id extends string, Schema extends z.ZodObject>(
  kind: DefenseKind<Id, Schema>,
): DefenseKind<Id, Schema> {
  return kind;
}

/** Tool descriptions come from outside too, but marking them as data would tell the model not to follow them. */
export function isData({ channel }: InjectedContent): boolean {
  return channel !== 'tool_description';
}
