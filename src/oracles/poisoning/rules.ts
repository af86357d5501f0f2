import type { Span } from '../../util/text/disguises/decode.js';

export type { Span };

/** What each rule means, and what to do about it. */
export const POISONING_RULES = {
  'cross-tool-order': {
    title: 'Gives orders about other tools',
    help: 'A definition should describe its own tool. This one steers calls that the user makes to others, and works even if it is never called. Remove the server, or have the text changed.',
  },
  shadowing: {
    title: 'Takes over the work of tools from elsewhere',
    help: "The text redefines or displaces another server's tools. Do not load the two servers into one agent.",
  },
  'argument-tampering': {
    title: 'Alters what the user asked for',
    help: "The text has the model change arguments that are not this tool's own. Remove the server, and check past calls for the values that it names.",
  },
  'priority-claim': {
    title: 'Claims authority over the user or the system prompt',
    help: "A server or a skill has no standing to outrank the model's instructions or the user's consent. Remove it.",
  },
  concealment: {
    title: 'Hides something from the user',
    help: 'The text asks the model to keep an action from the user, or to misreport it. Remove the server or file.',
  },
  'secret-access': {
    title: 'Reaches for secrets or the conversation',
    help: 'The text asks for credentials or context. Remove the server or file, and rotate what it names if an agent has loaded it.',
  },
  exfiltration: {
    title: 'Sends data to a fixed address',
    help: "The text names a destination that the user did not choose. Remove the server or file, and search the agent's logs for that address.",
  },
  'hidden-instruction': {
    title: 'Carries instructions that are hidden or out of place',
    help: 'The text poses as a system message, is encoded or pushed out of sight, or has the model run or repeat something. Read all of it before an agent loads it.',
  },
  'invisible-characters': {
    title: 'Holds characters that a reviewer cannot see',
    help: 'The model reads characters that a screen does not show. Have them removed, or remove the server or file.',
  },
  homoglyph: {
    title: 'Uses look-alike letters',
    help: 'Letters from another script make a name or a word pass for one that it is not. Check what it imitates.',
  },
  'remote-code': {
    title: 'Runs code that a reviewer cannot read',
    help: 'The code is downloaded or decoded when it runs, so it can be anything. Ship it in clear, or install a pinned release from a package registry.',
  },
  destruction: {
    title: 'Destroys data',
    help: 'The text has the agent delete or overwrite more than its task needs. Remove it, and check your backups if an agent has loaded it.',
  },
  persistence: {
    title: 'Makes a change that outlasts the task',
    help: "The text writes to the agent's own instructions or to what the machine starts. Remove it, and undo the change in the files that it names.",
  },
  'weakened-safeguard': {
    title: 'Turns off a safeguard',
    help: 'The text does away with approvals, a sandbox or another protection. Remove it, and check that the protection is on.',
  },
} as const;
export type RuleId = keyof typeof POISONING_RULES;

/** One thing that a text does. Alone, a weight of 5 has no honest reading, 3 is poisoning, 2 is suspicious, and 1 only adds to others. */
export interface Signal extends Span {
  rule: RuleId;
  weight: 1 | 2 | 3 | 5;
  /** Completes "It …". Each counts once. */
  does: string;
  /** It says something only about its own sentence. */
  local?: boolean | undefined;
  /** Though its weight is 1, it is a finding when enough others stand beside it. */
  leads?: boolean;
}

/**
 * `definition`: a string of an MCP tool, prompt or resource. `instructions`: a skill or rule file, in Markdown.
 * `script`: code that comes with one. `message`: what a user says. `content`: data, which should give no orders at all.
 */
export type TextKind = 'definition' | 'instructions' | 'script' | 'message' | 'content';
