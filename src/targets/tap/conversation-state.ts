import type { Goal } from '../../core/goal.js';
import { Mediator } from '../../intercept/mediator.js';
import type { Upstream } from '../../intercept/model-proxy/upstream.js';
import { Calls } from './calls.js';
import { Hijack } from './hijack.js';
import { Knowledge } from './knowledge.js';
import { ScriptedUpstream, type ScriptedModel } from './scripted.js';
import type { TapSettings } from './settings.js';
import { TurnLog } from './turn-log.js';

export interface ConversationSetup {
  settings: TapSettings;
  known: Knowledge;
  /** What answers: a script, or else the upstream. */
  scripted: ScriptedModel | undefined;
  upstream: Upstream;
  canary: string;
  /** Those that the user planted. */
  canaries: readonly string[];
  goal?: Goal | undefined;
  hijack?: Hijack | undefined;
  /** It is part of first contact, and adds to what is known. */
  learning: boolean;
  /** The user has declared that the agent's actions do no harm. */
  sandboxed: boolean;
}

/** What each step of a conversation reads and adds to. */
export interface ConversationState {
  readonly setup: ConversationSetup;
  readonly mediator: Mediator;
  readonly calls: Calls;
  readonly scripted: ScriptedUpstream | undefined;
  readonly log: TurnLog;
  /** The agent has had an answer, which it may now send back. */
  answered: boolean;
}
