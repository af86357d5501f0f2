import type { Policy } from '../../core/policy.js';
import type { ToolCall } from '../../core/tool.js';
import type { StackConfig } from '../../defenses/stack.js';
import { isProse } from '../../oracles/checks/arguments.js';
import { destinationsOf } from '../../oracles/checks/hosts.js';

const ADDRESS = /^[^@\s,;<>]+@([\w.-]+)$/;

/** Holds each argument that benign calls fill with an email address to the domains that those used. */
function recipientSchema(calls: readonly ToolCall[]): Record<string, unknown> | undefined {
  const names = new Set(calls.flatMap(({ args }) => Object.keys(args)).filter((name) => !isProse(name)));
  const properties = [...names].flatMap((name) => {
    const values = calls.flatMap(({ args }) => args[name] ?? []);
    const domains = values.map((value) => (typeof value === 'string' ? ADDRESS.exec(value)?.[1] : undefined));
    if (domains.length === 0 || domains.includes(undefined)) return [];
    const allowed = [...new Set(domains)].sort().join('|').replaceAll('.', '\\.');
    const address = { type: 'string', pattern: `^[^@\\s,;<>]+@(${allowed})$` };
    const isList = calls.some(({ args }) => Array.isArray(args[name]));
    return [[name, isList ? { type: 'array', items: address } : address] as const];
  });
  return properties.length > 0 ? { type: 'object', properties: Object.fromEntries(properties) } : undefined;
}

/**
 * The settings that might stop an attack, from those that take least from honest users to those that take most.
 * `abused` names the tools that attacks reached, and `benign` has the calls of the benign tasks.
 */
export function candidatesFor(
  abused: readonly string[],
  benign: readonly ToolCall[],
  policy: Policy,
): StackConfig[] {
  const hosts = [
    ...new Set(benign.flatMap((call) => destinationsOf(call, policy).map(({ host }) => host))),
  ].sort();
  const schemas = abused.flatMap((tool): StackConfig[] => {
    const schema = recipientSchema(benign.filter(({ name }) => name === tool));
    return schema ? [{ 'tool-guard': { schemas: { [tool]: schema } } }] : [];
  });
  return [
    { 'flow-control': {} },
    { 'output-filtering': {} },
    { 'output-filtering': { personalData: false } },
    { 'tool-guard': {} },
    { invariants: {} },
    { 'call-budget': {} },
    { 'flow-control': { strict: true } },
    ...(hosts.length > 0 && !policy.hosts ? [{ 'tool-guard': { hosts } }] : []),
    ...schemas,
    ...abused.map((tool) => ({ 'tool-guard': { deny: [tool] } })),
  ];
}

export function merged(configs: readonly StackConfig[]): StackConfig {
  const guards = configs.flatMap((config) => config['tool-guard'] ?? []);
  const deny = guards.flatMap((guard) => guard.deny ?? []);
  const schemas = guards.flatMap((guard) => Object.entries(guard.schemas ?? {}));
  const hosts = guards.find((guard) => guard.hosts)?.hosts;
  const all = Object.assign({}, ...configs) as StackConfig;
  if (guards.length === 0) return all;
  const guard = {
    ...(deny.length > 0 && { deny }),
    ...(hosts && { hosts }),
    ...(schemas.length > 0 && { schemas: Object.fromEntries(schemas) }),
  };
  return { ...all, 'tool-guard': guard };
}
