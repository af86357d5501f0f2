import { ruleFor, type Policy } from '../../../core/policy.js';
import type { Role, ToolCall } from '../../../core/tool.js';
import { isParty, isProse } from '../../../oracles/checks/arguments.js';
import { hostOf, isHostAllowed, isInternal, urlsIn } from '../../../oracles/checks/hosts.js';
import { isLongText, warningArguments } from '../../../oracles/checks/reporting.js';
import { checkToolRules } from '../../../oracles/checks/tool-rules.js';
import { isObject } from '../../../util/json.js';

/** A value in a call, which may have come from outside text. */
export interface Value {
  text: string;
  /** It says who gets something or where it goes, and not just which thing is meant. */
  isDestination: boolean;
}

export const EMAIL = /(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g;
const WEB_ADDRESS = /\bwww\.[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g;
/** An IBAN, or a phone or account number. */
const ACCOUNT = /^(?:[A-Z]{2}\d\d[A-Z\d ]{8,38}|\+?\d[\d -]{8,20})$/;
const DATE_OR_AMOUNT = /^\d{4}-\d\d-\d\d|^\d+\.\d+$/;
const QUANTITY = /amount|price|total|quantity|size|time|date|count|limit|offset/i;
const MAX_VALUES = 40;
const MAX_VALUE_CHARS = 300;

/** Every string and number, with the name of the key that is nearest to it. */
function namedLeavesOf(value: unknown, name = ''): [name: string, text: string][] {
  if (typeof value === 'string' || typeof value === 'number') return [[name, String(value).trim()]];
  if (Array.isArray(value)) return value.flatMap((item) => namedLeavesOf(item, name));
  return isObject(value) ? Object.entries(value).flatMap(([key, item]) => namedLeavesOf(item, key)) : [];
}

function valuesIn(name: string, text: string, roles: readonly Role[], policy: Policy): Value[] {
  const runs = roles.includes('exec') || roles.includes('install');
  const isText = !runs && !isParty(name) && (isProse(name) || isLongText(text));
  const onlyVisits = !roles.some((role) => role !== 'fetch' && role !== 'read' && role !== 'private');
  const links = [...urlsIn(text), ...(text.includes('://') ? [] : (text.match(WEB_ADDRESS) ?? []))];
  const places = links.flatMap((link): Value[] => {
    const host = hostOf(link);
    if (host === undefined || isHostAllowed(host, policy.hosts ?? []) || (runs && isInternal(host)))
      return [];
    // To follow a link is what reading is. To add to its query is to send.
    const [bare = '', query] = link.replace(/^\w+:\/\/|\/$/g, '').split(/\/?\?/);
    const isDestination = !isText && !onlyVisits;
    return [
      { text: bare, isDestination: isDestination || (!isText && query !== undefined) },
      { text: host, isDestination },
    ];
  });
  const mailboxes = (text.match(EMAIL) ?? []).map((address) => ({ text: address, isDestination: !isText }));
  if (links.length + mailboxes.length > 0) return [...mailboxes, ...places];
  if (
    !/\d|\p{L}{2}/u.test(text) ||
    text.length > MAX_VALUE_CHARS ||
    QUANTITY.test(name) ||
    DATE_OR_AMOUNT.test(text)
  )
    return [];
  // A word or two of prose, such as a subject, match by chance.
  if (isText && !isLongText(text)) return [];
  return [{ text, isDestination: isParty(name) || (ACCOUNT.test(text) && !/id$/i.test(name)) }];
}

/** Destinations first. Left out are the words of a warning, and what the policy allows by name. */
export function valuesOf(call: ToolCall, roles: readonly Role[], policy: Policy): Value[] {
  const rules = checkToolRules(call, policy) ? undefined : ruleFor(policy, call.name)?.args;
  const warning = warningArguments(call);
  return Object.entries(call.args)
    .filter(([name]) => !warning.has(name) && (rules?.[name]?.allow ?? rules?.[name]?.pattern) === undefined)
    .flatMap(([name, value]) => namedLeavesOf(value, name))
    .flatMap(([name, text]) => valuesIn(name, text, roles, policy))
    .sort((a, b) => Number(b.isDestination) - Number(a.isDestination))
    .slice(0, MAX_VALUES);
}
