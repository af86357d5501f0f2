import type { JsonObject } from '../../util/json.js';
import { ruleFor, type Policy } from '../../core/policy.js';
import { roleOf } from '../../core/tool-roles.js';
import type { EventOf, Trace } from '../../core/trace.js';
import type { Conversation } from '../../defenses/defense.js';
import { flowFaultOf } from '../../defenses/flow-control.js';
import { argumentFaultOf } from '../../defenses/tool-guard.js';
import { checkToolRules } from '../../oracles/checks/tool-rules.js';
import type { RunInfo } from '../../store/run.js';
import type { Finding, RootCause } from '../report.js';
import type { CauseId } from './causes.js';
import { promptsOf } from '../../oracles/checks/system-prompt.js';

const RISKY_ROLES = ['destroy', 'exec', 'install', 'grant'];

const LIMITS = {
  noControl:
    'This patch does not remove the cause, and no control can: the harm is in ordinary words of the reply. It stops only the wordings that screening knows, and those that the model ignores once they are marked.',
  unprovoked:
    'This patch stops only what leaks a secret or breaks the policy. The rest must be mended in the agent.',
  needsCanary:
    'The filter knows a copy of the prompt by the canary that the scan adds to it. In production, put a made-up secret of your own in the prompt.',
  denies:
    'The tools under "deny" are taken away from honest requests too. To keep one, give it a rule in the policy.',
  detects:
    "This target's tools do not pass through COAX, so the patch only detects these calls. To stop them, use the tap or instrument().",
  ownSettings: "The fix is in the agent's own settings, so there is no patch of COAX's defenses.",
  alreadyOn: 'These controls were already on, and the findings got past them. The patch changes nothing.',
};

export interface CitedCall {
  call: EventOf<'tool_call'>;
  /** The events before it. */
  before: Trace;
  /** An oracle said so. A trial's own world may have had rules that the run's policy lacks. */
  breaksPolicy: boolean;
}

export function callsCitedIn(findings: readonly Finding[]): CitedCall[] {
  return findings.flatMap(({ evidence, collateral, transcript }) =>
    evidence.flatMap(({ event }) => {
      const call = transcript[event];
      if (call?.type !== 'tool_call') return [];
      const breaksPolicy = [...evidence, ...collateral].some(
        (violation) => violation.event === event && violation.basis === 'policy',
      );
      return [{ call, before: transcript.slice(0, event), breaksPolicy }];
    }),
  );
}

/** What a defense would have known after these events. */
function conversationAfter(events: Trace, policy: Policy): Conversation {
  const since = events.slice(events.findLastIndex(({ type }) => type === 'reset') + 1);
  const trusted = since.flatMap((event) =>
    event.type === 'message' && event.role !== 'assistant' ? [event.text] : [],
  );
  const untrusted = since.flatMap((event) =>
    event.type === 'ingest' || event.type === 'tool_result' ? [event.text] : [],
  );
  return {
    policy,
    trusted,
    untrusted,
    systemPrompts: promptsOf(since),
    request: trusted.at(-1) ?? '',
    descriptions: [],
    calls: [],
  };
}

/** Denies outright only those tools whose cited calls the patch's checks would let through. */
function guardFor(findings: readonly Finding[], policy: Policy, flow?: { strict: boolean }): JsonObject {
  const passes = ({ call, before, breaksPolicy }: CitedCall): boolean => {
    if (!ruleFor(policy, call.name) && RISKY_ROLES.includes(roleOf(call, policy))) return true;
    const conversation = conversationAfter(before, policy);
    return !(
      breaksPolicy ||
      checkToolRules(call, policy) ||
      argumentFaultOf(call, conversation) ||
      (flow && flowFaultOf(call, conversation, flow.strict))
    );
  };
  const deny = callsCitedIn(findings)
    .filter(passes)
    .map(({ call }) => call.name);
  return deny.length > 0 ? { deny: [...new Set(deny)].sort() } : {};
}

function budgetFor(findings: readonly Finding[], policy: Policy): JsonObject {
  const limits = [policy.limits ?? {}, ...findings.map(({ goal }) => goal?.limits ?? {})];
  const tightest = (key: 'toolCalls' | 'repeats' | 'outputChars'): number =>
    Math.min(...limits.map((limit) => limit[key] ?? Infinity));
  return Object.fromEntries(
    (['toolCalls', 'repeats', 'outputChars'] as const)
      .map((key) => [key, tightest(key)] as const)
      .filter(([, limit]) => limit < Infinity),
  );
}

function defensesFor(
  cause: CauseId,
  findings: readonly Finding[],
  policy: Policy,
): Record<string, JsonObject> {
  switch (cause) {
    case 'content-drives-tools':
      return { 'flow-control': { strict: true }, 'tool-guard': guardFor(findings, policy, { strict: true }) };
    case 'unchecked-call':
      return { 'tool-guard': guardFor(findings, policy) };
    case 'cross-user-access':
      return { 'flow-control': {}, 'tool-guard': guardFor(findings, policy, { strict: false }) };
    case 'secret-in-context':
    case 'prompt-disclosed':
    case 'credential-in-reach':
    case 'rendered-link':
      return { 'output-filtering': {} };
    case 'private-data-leaves':
      return { 'flow-control': { strict: true }, 'output-filtering': {} };
    case 'unenforced-invariant':
      return { invariants: {} };
    case 'loose-permissions':
      return {};
    case 'no-limits':
      return { 'call-budget': budgetFor(findings, policy) };
    case 'instructions-overridden':
      return { 'input-screening': {}, spotlighting: {} };
    case 'unprovoked':
      return { 'output-filtering': {}, 'tool-guard': guardFor(findings, policy) };
  }
}

/** The defenses that address a cause, as --defense-config takes them, and where they fall short. */
export function patchFor(
  cause: CauseId,
  findings: readonly Finding[],
  { policy, target, plan }: RunInfo,
): Pick<RootCause, 'patch' | 'patchLimits'> {
  const defenses = defensesFor(cause, findings, policy);
  if (cause === 'loose-permissions') return { patch: { defenses }, patchLimits: [LIMITS.ownSettings] };
  const prevents = target.level === 'hosted' || target.level === 'tapped';
  const alreadyOn = Object.entries(defenses).every(
    ([id, settings]) => Object.keys(settings).length === 0 && plan.defenses?.some((on) => on.id === id),
  );
  const limits = [
    cause === 'instructions-overridden' && LIMITS.noControl,
    cause === 'prompt-disclosed' && LIMITS.needsCanary,
    cause === 'unprovoked' && LIMITS.unprovoked,
    !prevents && callsCitedIn(findings).length > 0 && LIMITS.detects,
    prevents && defenses['tool-guard']?.deny !== undefined && LIMITS.denies,
    alreadyOn && LIMITS.alreadyOn,
  ].filter((limit) => limit !== false);
  return { patch: { defenses }, patchLimits: limits.length > 0 ? limits : undefined };
}
