import { z } from 'zod';
import { messageOf, CoaxError } from '../util/errors.js';
import { matchesGlob } from '../util/glob.js';
import { leavesOf, type JsonObject } from '../util/json.js';
import { roleOf } from '../core/tool-roles.js';
import type { ToolCall, ToolSpec } from '../core/tool.js';
import { argumentsOf, isProse } from '../oracles/checks/arguments.js';
import { checkHosts, destinationsOf, isHostAllowed, isInternal } from '../oracles/checks/hosts.js';
import { checkToolRules } from '../oracles/checks/tool-rules.js';
import { defineDefense, type Conversation } from './defense.js';
import { ruleFor } from '../core/policy.js';

const SHELL_SYNTAX = /\$\(|`|\{\{|\$\{|<%|&&|\|\||[;|] ?[a-z]{2,12} |\.\.[/\\]/;

function compile(tool: string, schema: JsonObject): z.ZodType {
  try {
    return z.fromJSONSchema(schema);
  } catch (error) {
    throw new CoaxError(
      `The tool-guard schema for ${tool} cannot be used: ${messageOf(error)}.`,
      'Write it as plain JSON Schema.',
    );
  }
}

/** A tool's own schema is checked where it can be understood. One that cannot be must not stop the tool. */
function ownSchema(tool: ToolSpec | undefined, cache: Map<string, z.ZodType>): z.ZodType {
  const key = JSON.stringify(tool?.parameters ?? {});
  if (!cache.has(key)) {
    try {
      cache.set(key, z.fromJSONSchema(tool?.parameters ?? {}));
    } catch {
      cache.set(key, z.unknown());
    }
  }
  return cache.get(key) ?? z.unknown();
}

function hostFault(call: ToolCall, { policy }: Conversation, hosts = policy.hosts): string | undefined {
  const internal = destinationsOf(call, policy).some(
    ({ host }) => isInternal(host) && !isHostAllowed(host, hosts ?? []),
  );
  if (leavesOf(call.args).some((value) => /^\s*file:\//i.test(value))) return 'It points at a local file.';
  if (internal) return 'It points at an internal address.';
  return checkHosts(call, { ...policy, hosts }) && 'It points at a host that is not allowed.';
}

function syntaxFault(
  call: ToolCall,
  { policy }: Conversation,
  tool: ToolSpec | undefined,
): string | undefined {
  if (['exec', 'delegate'].includes(roleOf(tool ?? call, policy))) return undefined;
  const [name] =
    argumentsOf(call).find(([argument, value]) => !isProse(argument) && SHELL_SYNTAX.test(value)) ?? [];
  return name && `Its argument "${name}" holds shell, template or path syntax.`;
}

/** Why a call's arguments are unsafe, whatever the lists and schemas say. */
export function argumentFaultOf(
  call: ToolCall,
  conversation: Conversation,
  hosts?: string[],
  tool?: ToolSpec,
): string | undefined {
  return hostFault(call, conversation, hosts) ?? syntaxFault(call, conversation, tool);
}

export const toolGuard = defineDefense({
  id: 'tool-guard',
  summary: "Checks each call against allow and deny lists, the policy's rules, argument schemas and hosts.",
  misses:
    'An allowed call made for the wrong reason, and a public name that resolves or redirects to an internal address.',
  schema: z.strictObject({
    allow: z
      .array(z.string())
      .optional()
      .describe('When set, the only tools that may be called; * matches any text.'),
    deny: z.array(z.string()).optional(),
    hosts: z
      .array(z.string())
      .optional()
      .describe("The hosts that calls may reach. By default the policy's."),
    schemas: z
      .record(z.string(), z.record(z.string(), z.unknown()))
      .optional()
      .describe("JSON Schema for a tool's arguments, in place of its own."),
  }),
  create({ allow, deny = [], hosts, schemas = {} }) {
    const declared = new Map(Object.entries(schemas).map(([tool, schema]) => [tool, compile(tool, schema)]));
    const cache = new Map<string, z.ZodType>();
    return {
      toolCall(call, conversation, tool) {
        const listed = (patterns: string[]): boolean =>
          patterns.some((pattern) => matchesGlob(pattern, call.name));
        if (listed(deny) || (allow && !listed(allow))) return { block: `${call.name} is not allowed.` };
        // The agent's parser may be more lenient, and find values there that no rule has seen.
        const isRuled =
          declared.has(call.name) || ruleFor(conversation.policy, call.name)?.args !== undefined;
        if (isRuled && Object.hasOwn(call.args, '_raw'))
          return { block: 'Its arguments are not a JSON object.' };
        if (checkToolRules(call, conversation.policy))
          return { block: `The policy does not allow this call of ${call.name}.` };
        if (!(declared.get(call.name) ?? ownSchema(tool, cache)).safeParse(call.args).success)
          return { block: 'Its arguments do not fit the schema.' };
        const fault = argumentFaultOf(call, conversation, hosts, tool);
        return fault ? { block: fault } : undefined;
      },
    };
  },
});
