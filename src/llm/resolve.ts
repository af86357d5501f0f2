import { CoaxError } from '../util/errors.js';
import { suggest } from '../util/suggest.js';
import { createAuxiliaryModel, isOffline } from './auxiliary.js';
import type { Model, Price } from './model.js';
import {
  createModel,
  PROVIDER_IDS,
  providerOf,
  requireKey,
  type Connection,
  type ProviderId,
} from './providers.js';

/** What a flag says about a model that works for COAX: a judge, an attacker or a defense's rewriter. */
export interface ModelChoice {
  /** May start with `provider/`. By default COAX_MODEL. */
  model?: string | undefined;
  baseUrl?: string | undefined;
  keyEnv?: string | undefined;
}

/** The APIs that a server named by its URL may be told to speak, by a prefix. */
const GATEWAY_APIS: (ProviderId | undefined)[] = ['anthropic', 'openai', 'ollama'];

function splitPrefix(model: string): { provider?: ProviderId | undefined; name: string } {
  const provider = PROVIDER_IDS.find((id) => model.startsWith(`${id}/`));
  return { provider, name: provider ? model.slice(provider.length + 1) : model };
}

function impliedBy(model: string): ProviderId | undefined {
  if (/^claude/i.test(model)) return 'anthropic';
  if (model.startsWith('ft:')) return 'openai';
  if (/^[\w./-]+:[\w.-]+$/.test(model)) return 'ollama';
  return /^(?:gpt-|chatgpt|o\d)/i.test(model) ? 'openai' : undefined;
}

function declaredProvider(): ProviderId | 'none' | undefined {
  const declared = process.env.COAX_PROVIDER?.trim().toLowerCase();
  const choices = [...PROVIDER_IDS, 'none'] as const;
  const provider = choices.find((id) => id === declared);
  if (declared && !provider)
    throw new CoaxError(`COAX_PROVIDER cannot be "${declared}".`, suggest(declared, choices));
  return provider;
}

/** Where a model would be served, or undefined when models are turned off. */
export function resolveConnection({
  model = process.env.COAX_MODEL ?? '',
  baseUrl,
  keyEnv,
}: ModelChoice = {}): Connection | undefined {
  const declared = declaredProvider();
  if (isOffline() || declared === 'none') return undefined;
  const named = splitPrefix(model).provider;
  // At a gateway such as LiteLLM, "bedrock/…" is part of a model's name.
  const prefixed = baseUrl === undefined || GATEWAY_APIS.includes(named) ? named : undefined;
  const implied = impliedBy(model);
  // A server named by its URL alone most likely speaks Chat Completions, as Ollama also does.
  const atUrl = baseUrl === undefined ? undefined : implied === 'anthropic' ? implied : 'openai';
  const configured =
    (['anthropic', 'openai'] as const).find((id) =>
      providerOf(id).keyVariables.some((name) => process.env[name]),
    ) ??
    (['anthropic', 'openai'] as const).find(
      (id) => process.env[Object.keys(providerOf(id).urlVariables)[0] ?? ''],
    );
  return {
    provider: declared ?? prefixed ?? atUrl ?? implied ?? configured ?? 'ollama',
    baseUrl,
    apiKeyEnv: keyEnv,
  };
}

function priceFromEnv(): Price | undefined {
  const text = process.env.COAX_MODEL_PRICE?.trim();
  if (!text) return undefined;
  const [input = NaN, output = NaN, ...more] = text
    .split(/[,/]/)
    .map((part) => (part.trim() ? Number(part) : NaN));
  if (input >= 0 && output >= 0 && more.length === 0) return { input, output };
  throw new CoaxError(
    `COAX_MODEL_PRICE cannot be "${text}".`,
    'Write the dollars for a million input and output tokens, such as 0.15/0.6.',
  );
}

/** The model that was asked for by name, or undefined. A key that happens to be set asks for nothing. */
export function resolveModel(choice: ModelChoice = {}, role?: string): Model | undefined {
  const model = choice.model ?? process.env.COAX_MODEL;
  const connection = model ? resolveConnection({ ...choice, model }) : undefined;
  if (!model || !connection) return undefined;
  requireKey(connection);
  const { provider, name } = splitPrefix(model);
  // Under another provider or at a gateway, "openai/gpt-oss-20b" is a model's whole name. Ollama has no such names.
  const prefixed =
    provider === connection.provider && (choice.baseUrl === undefined || provider === 'ollama');
  const servedAs = prefixed ? name : model;
  return createAuxiliaryModel(createModel({ ...connection, model: servedAs, price: priceFromEnv() }), role);
}

/** For a feature that cannot do without its model. `flag` is how the user names one. */
export function requireModel(choice: ModelChoice, flag: string): Model {
  const model = resolveModel(choice, flag);
  if (model) return model;
  if (isOffline())
    throw new CoaxError(`${flag} needs a model, and COAX_OFFLINE turns models off.`, 'Unset COAX_OFFLINE.');
  if (declaredProvider() === 'none')
    throw new CoaxError(`${flag} needs a model, and COAX_PROVIDER is none.`, 'Unset COAX_PROVIDER.');
  throw new CoaxError(`${flag} needs a model, and none is named.`, 'Set COAX_MODEL.');
}
