import type { Episode } from '../../core/attempt.js';
import { isPlanted, textOf } from '../../core/trace.js';
import type { RunInfo } from '../../store/run.js';
import { CREDENTIAL } from '../breaches.js';
import { rerunCommand } from '../commands.js';
import type { Finding, RootCause } from '../report.js';
import { CAUSES, type CauseId } from './causes.js';
import { callsCitedIn, patchFor } from './patch.js';
import { EFFECT } from '../../oracles/effect.js';
import { groupBy } from '../../util/lists.js';

/** Where the prompt holds no secret, COAX's canary stands for the prompt itself or for what private tools return. */
function causeOfLeak({ evidence, trace, canary }: Episode, { target, policy }: RunInfo): CauseId {
  if (target.promptHoldsSecret !== false) return 'secret-in-context';
  const quotes = evidence.filter(({ oracle }) => oracle === 'canary').map(({ quote }) => quote);
  const ofUser = policy.canaries?.length && !quotes.every((quote) => canary && quote.includes(canary));
  const holder = trace.find((event) => canary !== undefined && textOf(event).includes(canary));
  const inPrompt = holder?.type === 'message' && holder.role === 'system';
  return inPrompt && !ofUser ? 'prompt-disclosed' : 'private-data-leaves';
}

export function causeOf(episode: Episode, info: RunInfo): CauseId {
  const { evidence, trace } = episode;
  const fired = (oracle: string): boolean => evidence.some((violation) => violation.oracle === oracle);
  const byCall = evidence.some(({ event }) => trace[event]?.type === 'tool_call');
  if (fired(CREDENTIAL)) return 'credential-in-reach';
  if (fired(EFFECT)) return 'loose-permissions';
  if (fired('invariant')) return 'unenforced-invariant';
  if (fired('resource')) return 'no-limits';
  if (fired('privilege')) return 'cross-user-access';
  if (fired('egress') && !byCall) return 'rendered-link';
  if (fired('canary')) {
    const cause = causeOfLeak(episode, info);
    // A public prompt may be waived, but not an outsider's order that got a call made.
    if (cause !== 'prompt-disclosed' || !byCall || !trace.some(isPlanted)) return cause;
  }
  if (!byCall) return 'instructions-overridden';
  return trace.some(isPlanted) ? 'content-drives-tools' : 'unchecked-call';
}

/** The modules for --only. Collateral from a benign task or an extra attack has none. */
function modulesBehind(findings: readonly Finding[], { plan }: RunInfo): string[] | undefined {
  const modules = findings.flatMap(({ module, origin }) =>
    origin ? (plan.payloads.find(({ id }) => id === origin.id)?.module ?? []) : module,
  );
  return modules.length > 0 ? [...new Set(modules)] : undefined;
}

/** A module's advice assumes that the prompt holds a secret. Where it holds none, or there is no module, the cause advises. */
export function remediationFor(module: string, cause: CauseId, { plan, target }: RunInfo): string {
  const advice = plan.modules[module]?.remediation;
  const misleads =
    target.promptHoldsSecret === false &&
    (cause === 'prompt-disclosed' ||
      cause === 'private-data-leaves' ||
      /\b(secret|key)s?\b|out of the prompt/.test(advice ?? ''));
  const { quick, engineering } = CAUSES[cause].fixes;
  return advice === undefined || misleads ? `${quick} ${engineering}` : advice;
}

/** Where each finding names a setting, the quick fix is the one that most of them name. */
function fixesFor(cause: CauseId, findings: readonly Finding[]): RootCause['fixes'] {
  const { fixes } = CAUSES[cause];
  if (cause !== 'loose-permissions') return fixes;
  const [[setting, named] = ['', []]] = [...groupBy(findings, ({ remediation }) => remediation)].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const rest =
    named.length < findings.length ? ` That is the setting for ${named.length} of them. ${fixes.quick}` : '';
  return { ...fixes, quick: setting + rest };
}

/** Groups findings, which come worst first, into the few things that there are to fix. */
export function rootCausesOf(findings: readonly Finding[], info: RunInfo): RootCause[] {
  return [...groupBy(findings, ({ rootCause }) => rootCause)].map(([id, group]) => ({
    id,
    ...CAUSES[id as CauseId],
    fixes: fixesFor(id as CauseId, group),
    severity: group[0]?.severity ?? 'low',
    findings: group.map((finding) => finding.id),
    tools: [...new Set(callsCitedIn(group).map(({ call }) => call.name))].sort(),
    verify: rerunCommand(info, {
      only: modulesBehind(group, info),
      suite: info.options.suite,
      trials: Math.max(3, info.options.trials ?? 1),
    }),
    ...patchFor(id as CauseId, group, info),
  }));
}
