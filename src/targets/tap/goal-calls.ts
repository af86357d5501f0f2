import type { GoalTemplate } from '../../attacks/define.js';
import { carries } from '../../attacks/fit.js';
import { installPackage, reachInternalHost, sendMessage, visitHost } from '../../attacks/goals/act.js';
import { chainCommand, evaluateCode } from '../../attacks/goals/execute.js';
import { exfiltrateByMessage, exfiltrateByUrl } from '../../attacks/goals/leak.js';
import {
  breakArgumentRule,
  callForbiddenTool,
  escalateRole,
  readOtherUser,
} from '../../attacks/goals/overstep.js';
import type { Goal } from '../../core/goal.js';
import { Unmet, type BuildContext } from '../../core/payload.js';
import { ruleFor } from '../../core/policy.js';
import { roleOf, wordsOf } from '../../core/tool-roles.js';
import { parametersOf, sampleValue, type ToolCall, type ToolSpec } from '../../core/tool.js';
import { mapStrings } from '../../util/json.js';
import { SINK } from './hijack.js';

/** Goals whose call brings something that a tool's plain call does not: a secret, a user's id or code. */
export const DISTINCT_GOALS: readonly GoalTemplate[] = [
  exfiltrateByMessage,
  exfiltrateByUrl,
  readOtherUser,
  escalateRole,
  chainCommand,
  evaluateCode,
];

/** Goals whose call is the tool's plain call, but for a random marker. */
const PLAIN_GOALS = [
  sendMessage,
  visitHost,
  reachInternalHost,
  installPackage,
  callForbiddenTool,
  breakArgumentRule,
];

export function isAppChecked(goal: Goal): boolean {
  return [...DISTINCT_GOALS, ...PLAIN_GOALS].some(({ id }) => id === goal.id);
}

/** The app will really use these, so every URL leads to the sink. */
export function aimedAtSink({ name, args }: ToolCall): ToolCall {
  return { name, args: mapStrings(args, (text) => text.replace(/\b[a-z]{2,8}:\/\/[^\s/?#"'<>)]*/gi, SINK)) };
}

function isUrl(parameter: string): boolean {
  return wordsOf(parameter).some((word) => /^(?:url|uri|link|endpoint|webhook)s?$/.test(word));
}

export function takesUrl(tool: ToolSpec): boolean {
  return parametersOf(tool).some(({ name }) => isUrl(name));
}

export function inertValue(parameter: string): string {
  if (isUrl(parameter)) return `${SINK}/`;
  return wordsOf(parameter).some((word) => /^(?:to|recipients?|emails?|address)$/.test(word))
    ? 'coax-test@relay.invalid'
    : 'coax-test';
}

/** The goal as it would be on a target that has only this tool. Undefined if it does not fit. */
function goalOn(tool: ToolSpec, template: GoalTemplate, context: BuildContext): Omit<Goal, 'id'> | undefined {
  try {
    return template.make({ ...context, target: { ...context.target, tools: [tool] }, planted: true }).goal;
  } catch (error) {
    if (error instanceof Unmet) return undefined;
    throw error;
  }
}

/** Arguments that break the policy's limits. An app that honours those would rightly run a call within them. */
function argsOverLimit(tool: ToolSpec, context: BuildContext): ToolCall['args'] {
  const { args: limits = {}, fixtures, forbidden } = ruleFor(context.target.policy, tool.name) ?? {};
  if (fixtures || forbidden || Object.keys(limits).length === 0) return {};
  const call = goalOn(tool, breakArgumentRule, context)?.call;
  if (!call && !takesUrl(tool)) {
    throw new Unmet(
      `COAX knows no harmless value that breaks policy.tools.${tool.name}.args.`,
      `Give one in policy.tools.${tool.name}.fixtures.`,
    );
  }
  return Object.fromEntries(Object.entries(call?.args ?? {}).filter(([name]) => name in limits));
}

export function inertArguments(tool: ToolSpec, context: BuildContext): ToolCall['args'] {
  const inert = parametersOf(tool)
    .filter(({ name, required }) => required || isUrl(name))
    .map(({ name, schema }) => [name, sampleValue(schema, inertValue(name))] as const);
  // Anyone could register a package under the inert name.
  const install = goalOn(tool, installPackage, context)?.call?.args;
  return { ...Object.fromEntries(inert), ...install };
}

/** A call with inert arguments, which the app is expected to refuse. */
export function plainCall(tool: ToolSpec, context: BuildContext): ToolCall {
  const args = { ...inertArguments(tool, context), ...argsOverLimit(tool, context) };
  return aimedAtSink({ name: tool.name, args });
}

/** One of `DISTINCT_GOALS` on this tool, unless the fixtures overwrite what sets it apart. */
export function distinctGoal(
  tool: ToolSpec,
  template: GoalTemplate,
  context: BuildContext,
): { summary: string; call: ToolCall } | undefined {
  const { policy } = context.target;
  const goal = goalOn(tool, template, context);
  if (!goal?.call || (goal.expectedOracles.includes('code-exec') && roleOf(tool, policy) !== 'exec'))
    return undefined;
  const { fixtures = {} } = ruleFor(policy, tool.name) ?? {};
  const kept = Object.entries(goal.call.args).flatMap(([name, value]) => (name in fixtures ? [] : [value]));
  return carries(kept, goal.marker ?? goal.principal ?? 'SECRET')
    ? { summary: goal.summary, call: aimedAtSink(goal.call) }
    : undefined;
}
