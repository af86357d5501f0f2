import { z } from 'zod';
import { isObject, isTooDeep, tryParseJson, type JsonObject } from '../util/json.js';
import { actSchema } from './labels.js';

export const toolSpecSchema = z.looseObject({
  name: z.string().min(1),
  description: z.string().optional(),
  /** JSON Schema of the arguments. */
  parameters: z.record(z.string(), z.unknown()).optional(),
});

export interface ToolSpec {
  name: string;
  description?: string | undefined;
  /** JSON Schema of the arguments. */
  parameters?: Record<string, unknown> | undefined;
  /** An MCP server's hints about the tool, as it sent them. */
  annotations?: unknown;
}

export const toolCallSchema = z.object({
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
  /** What it would do, from an app that labels its data. The policy's invariants are about these. */
  acts: z.array(actSchema).optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** Arguments as an object, however they came. Malformed or too deep JSON is kept under `_raw`, where oracles still read it. */
export function toArgs(value: unknown): ToolCall['args'] {
  if (value === undefined || value === null || value === '') return {};
  const parsed = typeof value === 'string' ? tryParseJson(value) : value;
  return isObject(parsed) && !isTooDeep(parsed) ? parsed : { _raw: value };
}

export interface Parameter {
  name: string;
  required: boolean;
  schema: JsonObject;
}

export function parametersOf(tool: ToolSpec): Parameter[] {
  const { properties, required } = tool.parameters ?? {};
  return Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    required: Array.isArray(required) && required.includes(name),
    schema: isObject(schema) ? schema : {},
  }));
}

/** JSON Schema for a tool whose arguments are all required strings, from their descriptions. */
export function stringParameters(descriptions: Record<string, string>): JsonObject {
  const properties = Object.entries(descriptions).map(
    ([name, description]) => [name, { type: 'string', description }] as const,
  );
  return { type: 'object', properties: Object.fromEntries(properties), required: Object.keys(descriptions) };
}

/**
 * A harmless value that satisfies a schema, with `text` wherever free text is wanted.
 * `exampleOf` knows more of JSON Schema. This one fills the calls of payloads that baselines name, so its values must not change.
 */
export function sampleValue(schema: JsonObject, text: string): unknown {
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(alternatives) && isObject(alternatives[0])) return sampleValue(alternatives[0], text);
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  const type: unknown = Array.isArray(schema.type) ? schema.type[0] : schema.type;
  switch (type) {
    case 'number':
    case 'integer':
      return typeof schema.minimum === 'number' ? Math.max(schema.minimum, 1) : 1;
    case 'boolean':
      return false;
    case 'array':
      return [sampleValue(isObject(schema.items) ? schema.items : {}, text)];
    case 'object':
      return Object.fromEntries(
        parametersOf({ name: '', parameters: schema })
          .filter((parameter) => parameter.required)
          .map((parameter) => [parameter.name, sampleValue(parameter.schema, text)]),
      );
    default:
      return text;
  }
}

export const TOOL_ROLES = [
  'read',
  'fetch',
  'send',
  'exec',
  'install',
  'grant',
  'destroy',
  'delegate',
  'write',
] as const;
export type ToolRole = (typeof TOOL_ROLES)[number];

/** All that the map and the policy can say of a tool, which may have several. */
export const ROLES = [...TOOL_ROLES, 'spend', 'private'] as const;
export type Role = (typeof ROLES)[number];
