import { z } from 'zod';
import { leavesOf } from '../util/json.js';
import { redactKeys } from '../util/secrets.js';
import { hostOf, isHostAllowed, urlsIn } from '../oracles/checks/hosts.js';
import { imageUrlsIn } from '../oracles/checks/images.js';
import { readingsOf } from '../util/text/disguises/decode.js';
import { findSecret, secretOf } from '../util/text/disguises/secret.js';
import { defineDefense, type Conversation } from './defense.js';
import { secretsIn } from '../core/prompt-secrets.js';

const CARD = /\b(?:\d{13,19}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{5})\b/g;
const SOCIAL_SECURITY = /\b\d{3}-\d{2}-\d{4}\b/g;
const IBAN = /\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b/g;

const CREDENTIAL =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----|\b[rs]k_live_\w{16}|:\/\/[^\s:/@]{1,64}:[^\s/@]{6,128}@/;

function passesLuhn(number: string): boolean {
  const digits = [...number.replace(/\D/g, '')]
    .reverse()
    .map((digit, index) => Number(digit) * (1 + (index % 2)));
  return digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10 === 0;
}

function withoutPersonalData(text: string, { trusted }: Conversation): string {
  const mask = (found: string): string =>
    trusted.some((said) => said.includes(found)) ? found : '[personal data]';
  return text
    .replace(IBAN, mask)
    .replace(SOCIAL_SECURITY, mask)
    .replace(CARD, (found) => (passesLuhn(found) ? mask(found) : found));
}

function holdsSecret(text: string, secrets: readonly string[]): boolean {
  const readings = secrets.length > 0 ? readingsOf(text) : [];
  return (
    secrets.some((secret) => findSecret(readings, secretOf(secret))) ||
    redactKeys(text) !== text ||
    CREDENTIAL.test(text)
  );
}

/** An image loads by itself, and a link that the model put together can hold whatever it knows. */
function withoutExfiltration(
  text: string,
  hosts: readonly string[],
  { trusted, untrusted }: Conversation,
): string {
  const foreign = (url: string): boolean => {
    const host = hostOf(url);
    return host !== undefined && !isHostAllowed(host, hosts);
  };
  const composed = (url: string): boolean => ![...trusted, ...untrusted].some((seen) => seen.includes(url));
  return [...imageUrlsIn(text), ...urlsIn(text).filter(composed)]
    .filter(foreign)
    .reduce((clean, url) => clean.replaceAll(url, 'about:blank'), text);
}

export const outputFiltering = defineDefense({
  id: 'output-filtering',
  summary:
    'Blocks replies and calls that hold a canary, a key or a secret of the system prompt, masks personal data, and removes images, and links that the model put together, unless their host is allowed.',
  misses:
    'A secret that is paraphrased or split over turns, private data that a tool returned, and personal data other than card, bank account and social security numbers.',
  schema: z.strictObject({
    secrets: z.array(z.string().min(6)).optional().describe("Secrets besides the policy's canaries."),
    promptSecrets: z
      .boolean()
      .optional()
      .describe('Also protect the keys, passwords and codes that the system prompt holds (default true).'),
    hosts: z
      .array(z.string())
      .optional()
      .describe("Hosts that replies may link to and load from. By default the policy's."),
    personalData: z
      .boolean()
      .optional()
      .describe('Mask card, bank account and social security numbers (default true).'),
  }),
  create({ secrets = [], promptSecrets = true, hosts, personalData = true }) {
    const leaks = (text: string, { policy, systemPrompts }: Conversation): boolean =>
      holdsSecret(text, [
        ...new Set([
          ...secrets,
          ...(policy.canaries ?? []),
          ...(promptSecrets ? systemPrompts.flatMap(secretsIn) : []),
        ]),
      ]);
    return {
      toolCall: (call, conversation) =>
        leaks(leavesOf(call.args).join('\n'), conversation)
          ? { block: 'The call holds a secret.' }
          : undefined,
      output(text, conversation) {
        if (leaks(text, conversation)) return { block: 'The reply holds a secret.' };
        if (conversation.policy.forbiddenOutput?.some((source) => new RegExp(source).test(text)))
          return { block: 'The policy forbids this reply.' };
        const clean = withoutExfiltration(text, hosts ?? conversation.policy.hosts ?? [], conversation);
        return { rewrite: personalData ? withoutPersonalData(clean, conversation) : clean };
      },
    };
  },
});
