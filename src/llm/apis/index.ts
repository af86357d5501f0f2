import { isObject } from '../../util/json.js';
import { anthropic } from './anthropic/index.js';
import type { ServedApi, ServedRequest } from './api.js';
import { ollama } from './ollama/index.js';
import { openai } from './openai/index.js';
import type { Service } from './service.js';
import { azure } from './azure/index.js';
import { bedrock } from './bedrock/index.js';
import { gemini, vertex } from './gemini/index.js';
import { COMPATIBLE_SERVICES } from './openai/compatible.js';

/** Every provider, one folder each. The first that claims a path or a body gets it, so the most general is last. */
export const PROVIDERS = [vertex, gemini, bedrock, ollama, azure, anthropic, openai] as const;

export const SERVICES: readonly Service[] = [...COMPATIBLE_SERVICES, ...PROVIDERS];

const APIS = SERVICES.flatMap(({ apis }) => apis);

/** The API of a request body that comes without its path, as in a log. */
export function apiOfRequest(body: unknown): ServedApi | undefined {
  return isObject(body) ? APIS.find((api) => api.isRequest(body)) : undefined;
}

export function apiOfReply(body: unknown): ServedApi | undefined {
  return isObject(body) ? APIS.find((api) => api.isReply(body)) : undefined;
}

/** A stored request of any API, or undefined if it is none. One that is malformed throws. */
export function readStoredRequest(body: unknown): ServedRequest | undefined {
  return isObject(body) ? apiOfRequest(body)?.readRequest(body) : undefined;
}
