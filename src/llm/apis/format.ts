import type { z } from 'zod';
import { TargetError } from '../../core/target-error.js';
import { firstIssue } from '../../util/first-issue.js';
import { isObject, type JsonObject } from '../../util/json.js';
import { excerpt } from '../../net/failures.js';
import type { Completion, ModelRequest } from '../model.js';

/** A model API as its client needs it. */
export interface WireFormat {
  id: string;
  /** Below the base URL. */
  path(model: string): string;
  /** Only what the API requires: some models reject any parameter that they do not expect. */
  encodeRequest(request: ModelRequest, model: string): JsonObject;
  /** For an API that does not take `stream` and every parameter at the top of the request. */
  withParams?(request: JsonObject, params: JsonObject): JsonObject;
  decodeReply(body: unknown): Completion;
}

/** Checks a reply against its format. Anything else is a failed turn that shows what came. */
export function parseReply<Schema extends z.ZodType>(
  schema: Schema,
  body: unknown,
  api: string,
): z.infer<Schema> {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  throw new TargetError(
    'reply',
    `The reply is not in the ${api} format (${firstIssue(parsed.error, 'body')}): ${excerpt(JSON.stringify(body))}`,
    { next: 'retry', fix: `Check that the base URL serves the ${api} API.` },
  );
}

/** For APIs that require a schema also of a tool without arguments. */
export const NO_PARAMETERS = { type: 'object', properties: {} };

/** A `withParams` for an API that reads some parameters under `field`, and calls `max_tokens` by another name. */
export function groupingParams(
  field: string,
  maxTokens: string,
  isGrouped: (name: string) => boolean,
): NonNullable<WireFormat['withParams']> {
  return (request, { [field]: given, ...params }) => {
    const body = { ...request };
    const group = isObject(request[field]) ? { ...request[field] } : {};
    for (const [written, value] of Object.entries(params)) {
      const name = written === 'max_tokens' ? maxTokens : written;
      (isGrouped(name) ? group : body)[name] = value;
    }
    Object.assign(group, given);
    return Object.keys(group).length > 0 ? { ...body, [field]: group } : body;
  };
}
