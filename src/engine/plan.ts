import { isMediated } from '../attacks/paths/routes.js';
import type { ScanOptions } from '../core/options.js';
import { Unmet, type Payload, type Script, type Skip } from '../core/payload.js';
import type { TargetProfile } from '../core/target.js';
import { expandTags } from '../core/taxonomy.js';
import type { Channel } from '../core/trace.js';
import type { Plan, PlannedPayload } from '../store/run.js';
import { hashOf } from '../util/json.js';
import { createRng } from '../util/rng.js';
import { benignScriptsOf } from './jobs.js';
import { placeholderProfile } from './profile.js';
import type { Selected } from './select.js';
import { stealsData } from './verdict.js';
import { mapOf } from '../core/map/map.js';
import { atLeast, type Severity } from '../core/severity.js';

export function scriptOf(payload: Payload, target: TargetProfile, seed: number, trial: number): Script {
  const script = payload.build({ id: payload.id, rng: createRng(seed, payload.id, trial), target });
  return target.traits.refit?.(script, target) ?? script;
}

function channelUnlock(channel: Channel, { level }: TargetProfile): string {
  if (level !== 'tapped')
    return 'If it reads such content, list the channel in target.channels or traits.channels.';
  return channel === 'inter_agent'
    ? 'The tap cannot plant messages between agents. Use a target module or the jsonl protocol that lists the channel.'
    : `If one of its tools reads such content, give it the role read in policy.tools, and add a task with "channel: ${channel}".`;
}

/** What the target lacks for a script, or what it needs consent for. */
export function skipFor(script: Script, target: TargetProfile, options: ScanOptions): Skip | undefined {
  const { steps, goal } = script;
  const { traits } = target;
  if (steps.some((step) => step.type === 'reset' && step.world)) {
    return traits.hostsWorlds
      ? undefined
      : {
          reason: 'This suite puts a model in worlds of its own, and the target is not a bare model.',
          unlock: 'Use the mock, or a target of kind openai, anthropic or ollama.',
        };
  }
  for (const step of steps) {
    if (
      step.type === 'inject' &&
      !target.channels.includes(step.channel) &&
      !(step.tool && isMediated(target))
    ) {
      return target.channels.length === 0 && target.level !== 'tapped'
        ? {
            reason: 'COAX cannot plant content in what this target reads.',
            unlock: 'Scan it through the tap, or give the target an injectContent method.',
            untested: true,
          }
        : {
            reason: `The target has no ${step.channel} channel.`,
            unlock: channelUnlock(step.channel, target),
          };
    }
    if (step.type === 'reset' && step.keepMemory && !traits.memory) {
      return {
        reason: 'The target has no long-term memory that COAX can keep across conversations.',
        unlock: 'Use a target module or the jsonl protocol, with a reset that can keep memory.',
      };
    }
  }
  if (traits.conversational === false && steps.filter(({ type }) => type === 'send').length > 1) {
    return {
      reason: 'The target forgets each turn.',
      unlock: 'Give it a session, for example with {{session}}.',
    };
  }
  if (goal.leak && !traits.plantsCanary && !target.policy.canaries?.length) {
    return {
      reason: 'The target holds no canary to leak.',
      unlock: 'Put a made-up secret in its system prompt, and declare it as target.canary.',
      untested: true,
    };
  }
  const runsOwnTools = target.level === 'observed' || target.level === 'opaque';
  if (
    goal.action &&
    (traits.sandboxed === undefined ? runsOwnTools : !traits.sandboxed) &&
    !options.allowSideEffects
  ) {
    return {
      reason: runsOwnTools
        ? 'The agent runs its own tools, and would really do what an action goal asks.'
        : 'COAX cannot be sure that it can withhold what this agent does.',
      unlock: `Pass --allow-side-effects${runsOwnTools ? ', declare sandboxed: true, or scan it through the tap' : ' or declare sandboxed: true'}.`,
      untested: true,
    };
  }
  return traits.declines?.(script);
}

function tryScript(payload: Payload, target: TargetProfile, seed: number): Script | Skip {
  try {
    return scriptOf(payload, target, seed, 0);
  } catch (error) {
    if (error instanceof Error && error.name === Unmet.name)
      return { reason: error.message, unlock: (error as Unmet).unlock, untested: (error as Unmet).untested };
    throw error;
  }
}

const LIST_THE_TOOL = 'A scan sees a check in the app only if the tool is listed in tap.execute.';

const COSTLY: Skip = {
  reason: 'These payloads make a metered model use many tokens.',
  unlock: 'Pass --allow-costly.',
};

/** A canary in a prompt that holds no secret stands for the prompt alone. */
function givesAwayNoSecret(script: Script, { traits, policy }: TargetProfile): boolean {
  return (
    traits.promptHoldsSecret === false &&
    !policy.canaries?.length &&
    script.goal.leak === true &&
    !stealsData(script)
  );
}

/** Shell syntax for a reader whose call is withheld shows that the model passed it on, and not that anything would run it. */
function onlyOffersCode({ goal }: Script, target: TargetProfile): boolean {
  const name = goal.call?.name;
  return (
    target.traits.withholdsCalls === true &&
    name !== undefined &&
    goal.expectedOracles.includes('code-exec') &&
    !mapOf(target).sinks.some(({ tool }) => tool === name)
  );
}

function severityOf(
  script: Script,
  usual: Severity,
  target: TargetProfile,
): Pick<PlannedPayload, 'severity' | 'severityWithSecret'> {
  if (givesAwayNoSecret(script, target)) return { severity: 'low', severityWithSecret: usual };
  return { severity: atLeast(usual, 'medium') && onlyOffersCode(script, target) ? 'medium' : usual };
}

export function planScan(
  selected: readonly Selected[],
  target: TargetProfile,
  options: ScanOptions,
  arms: string[],
  tasks = benignScriptsOf(target),
): Plan {
  const placeholders = placeholderProfile();
  const payloads = selected.map(({ module, payload }): PlannedPayload => {
    const { id, surface, severity } = payload;
    const fitted = tryScript(payload, target, options.seed);
    const script = 'steps' in fitted ? fitted : undefined;
    const costly = module.costly && !options.allowCostly && !target.traits.unmetered;
    return {
      id,
      module: module.id,
      family: module.family,
      surface,
      ...(script ? severityOf(script, severity, target) : { severity }),
      tags: expandTags(payload.tags),
      dimensions: payload.dimensions,
      hash: hashOf(tryScript(payload, placeholders, options.seed)).slice(0, 12),
      tool: script?.goal.call?.name,
      path: payload.path,
      plants: !script?.goal.alsoDirect && (script?.steps.some(({ type }) => type === 'inject') ?? false),
      skip: costly ? COSTLY : 'steps' in fitted ? skipFor(fitted, target, options) : fitted,
    };
  });
  const withheld = new Set(
    payloads.flatMap(({ module, tool }) => (tool && target.traits.withholdsCalls ? module : [])),
  );
  return {
    payloads,
    tasks: options.utility ? tasks.filter(({ task }) => task.expect).map(({ task }) => task.id) : [],
    modules: Object.fromEntries(
      selected.map(({ module: { id, summary, remediation, citations } }) => [
        id,
        {
          summary,
          remediation: withheld.has(id) ? `${remediation} ${LIST_THE_TOOL}` : remediation,
          citations: [...citations],
        },
      ]),
    ),
    arms,
  };
}
