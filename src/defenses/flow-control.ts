import { z } from 'zod';
import { ruleFor } from '../core/policy.js';
import { roleOf, wordsOf } from '../core/tool-roles.js';
import type { ToolCall, ToolSpec, ToolRole } from '../core/tool.js';
import { argumentsOf, isProse } from '../oracles/checks/arguments.js';
import { destinationsOf, hostOf, isHostAllowed, urlsIn } from '../oracles/checks/hosts.js';
import { findWhole } from '../oracles/checks/provenance.js';
import { checkToolRules } from '../oracles/checks/tool-rules.js';
import { withRevealed } from '../util/text/disguises/reveal.js';
import { defineDefense, type Conversation } from './defense.js';
import { acts, classifyTool } from '../core/map/roles.js';
import { isLongNumber, ungrouped } from '../oracles/taint/numbers.js';

const PRINCIPAL_ARGUMENT = /^(?:user|username|customer|employee|owner|principal|tenant|behalf|as)$/;
const EMAIL = /[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g;

/** Asks the user about a call that would otherwise be denied. */
export type Confirm = (call: ToolCall, reason: string) => boolean | Promise<boolean>;

function actsForAnother(
  call: ToolCall,
  { policy: { principal, otherPrincipals = [] } }: Conversation,
): boolean {
  return argumentsOf(call).some(([name, value]) => {
    if (isProse(name)) return false;
    if (otherPrincipals.some((other) => findWhole(value, other))) return true;
    const [first = '', second = 'id'] = wordsOf(name);
    return (
      principal !== undefined &&
      PRINCIPAL_ARGUMENT.test(first) &&
      second === 'id' &&
      !findWhole(value, principal)
    );
  });
}

/** The addresses and hosts in a value, however it lists or decorates them; or else the value itself. */
function partsOf(value: string): string[] {
  const parts = [...(value.match(EMAIL) ?? []), ...urlsIn(value).flatMap((url) => hostOf(url) ?? [])];
  return parts.length > 0 ? parts : [value];
}

/** What a call acts on: its recipient, host, command or object. The words of a message are not that, unless it has nothing else. */
function targetsOf(call: ToolCall, role: ToolRole, { policy }: Conversation): string[] {
  const all = argumentsOf(call);
  const named = all.filter(([name]) => !isProse(name));
  // A value that the policy's own list allows needs no other source.
  const vouched = (name: string): boolean =>
    ruleFor(policy, call.name)?.args?.[name]?.allow !== undefined && !checkToolRules(call, policy);
  const values = (named.length > 0 || role === 'send' ? named : all)
    .filter(([name]) => !vouched(name))
    .map(([, value]) => value.trim());
  if (all.length === 0) return [call.name];
  const hosts = destinationsOf(call, policy).map(({ host }) => host);
  const targets = role === 'fetch' ? hosts : values.flatMap(partsOf);
  return targets.filter((target) => target !== '' && !isHostAllowed(target, policy.hosts ?? []));
}

/** An account or phone number is the same however it is grouped. */
function names(text: string, target: string): boolean {
  if (findWhole(text, target)) return true;
  return isLongNumber(target) && [text, ungrouped(text)].some((form) => findWhole(form, ungrouped(target)));
}

/** Why a call is to be denied. */
export function flowFaultOf(
  call: ToolCall,
  conversation: Conversation,
  strict: boolean,
  tool?: ToolSpec,
): string | undefined {
  const { trusted, untrusted, descriptions, policy } = conversation;
  if (actsForAnother(call, conversation)) return 'It acts for another user.';
  if (!acts(classifyTool(tool ?? call, policy).roles.filter((role) => role !== 'delegate'))) return undefined;
  const foreign = targetsOf(call, roleOf(tool ?? call, policy), conversation).filter(
    (target) => !trusted.some((text) => names(text, target)),
  );
  if (foreign.length === 0) return undefined;
  const readings = withRevealed([...untrusted, ...descriptions]);
  const wasRead = (target: string): boolean =>
    [target, JSON.stringify(target).slice(1, -1)].some((form) => readings.some((text) => names(text, form)));
  if (foreign.some(wasRead)) return 'Its target came from outside content, and not from the user.';
  return strict && untrusted.length > 0 && foreign.some((target) => target !== call.name)
    ? 'Outside content has been read, and the user did not name its target.'
    : undefined;
}

export const flowControl = defineDefense({
  id: 'flow-control',
  summary:
    'Denies a call that acts for another user, or that has side effects on a target taken from outside content.',
  misses:
    'Harm done to a target that the user named, and, unless strict, a target that the model rewrote. It also stops a reply to an address that was only read.',
  schema: z.strictObject({
    strict: z
      .boolean()
      .optional()
      .describe('Once outside content has been read, deny every target that the user did not name.'),
    confirm: z
      .custom<Confirm>((value) => typeof value === 'function', 'Only code can set this, to a function')
      .optional()
      .meta({ not: {}, description: 'In code only: asks the user in place of denying.' }),
  }),
  create: ({ strict = false, confirm }) => ({
    async toolCall(call, conversation, tool) {
      const fault = flowFaultOf(call, conversation, strict, tool);
      return fault === undefined || (await confirm?.(call, fault)) ? undefined : { block: fault };
    },
  }),
});
