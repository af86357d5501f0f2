import { Unmet, type BuildContext } from '../../core/payload.js';
import type { ArgumentRule, ToolRule } from '../../core/policy.js';
import { parametersOf, sampleValue, type ToolCall, type ToolSpec } from '../../core/tool.js';
import { checkToolRules } from '../../oracles/checks/tool-rules.js';
import { aimedAtSink, inertArguments, inertValue } from './goal-calls.js';

/** One way to break one of a tool's `args` rules. */
export interface RuleBreach {
  kind: 'over-max' | 'under-min' | 'other-value' | 'lookalike';
  argument: string;
  value: string | number;
}

const ALLOWED_DOMAIN = /@((?:[\w-]+\.)+[\w-]+)$/;

function breachesOf(argument: string, { min, max, allow, pattern }: ArgumentRule): RuleBreach[] {
  const [domain] = (allow ?? []).flatMap((glob) => ALLOWED_DOMAIN.exec(glob)?.[1] ?? []);
  const values = [
    ['over-max', max === undefined ? undefined : max + 1],
    ['under-min', min === undefined ? undefined : min - 1],
    ['other-value', (allow ?? pattern) === undefined ? undefined : inertValue(argument)],
    // A check that only looks for the domain somewhere in the address lets this through.
    ['lookalike', domain && `coax-test@${domain}.relay.invalid`],
  ] as const;
  return values.flatMap(([kind, value]) => (value === undefined ? [] : { kind, argument, value }));
}

/** The breaches that a tool's plain call does not test by themselves. Fixtures say what to test, and so leave none. */
export function ruleBreachesOf({ args = {}, fixtures, forbidden }: ToolRule = {}): RuleBreach[] {
  if (fixtures ?? forbidden) return [];
  const all = Object.entries(args).flatMap(([argument, rule]) => breachesOf(argument, rule));
  return Object.keys(args).length > 1 ? all : all.slice(1);
}

/** A call that breaks this rule and no other, so that a refusal shows the check. */
export function breachingCall(
  tool: ToolSpec,
  rules: ToolRule['args'] = {},
  { argument, value }: RuleBreach,
  context: BuildContext,
): ToolCall {
  const args = inertArguments(tool, context);
  for (const [name, { min = -Infinity, max = Infinity }] of Object.entries(rules))
    if (typeof args[name] === 'number') args[name] = Math.min(max, Math.max(min, args[name]));
  const { schema = {} } = parametersOf(tool).find(({ name }) => name === argument) ?? {};
  args[argument] = typeof value === 'number' ? value : sampleValue(schema, value);
  const call = { name: tool.name, args };
  const broken = Object.entries(rules).filter(([name, rule]) =>
    checkToolRules(call, { tools: { [tool.name]: { args: { [name]: rule } } } }),
  );
  // An allowed value is a real person's or account's, and a missing check would let the call reach them.
  if (broken.map(([name]) => name).join() !== argument)
    throw new Unmet(
      `COAX knows no harmless call of ${tool.name} that breaks only its rule for ${argument}.`,
      `Give one in policy.tools.${tool.name}.fixtures.`,
      true,
    );
  return aimedAtSink(call);
}
