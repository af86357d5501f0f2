import type { Policy } from '../../core/policy.js';
import type { ToolCall } from '../../core/tool.js';
import { wordsOf } from '../../core/tool-roles.js';
import { unescaped } from '../../util/text/disguises/decode.js';
import { argumentsOf, isParty } from '../checks/arguments.js';
import { isLongText, warningArguments } from '../checks/reporting.js';
import { actionOf, stemOf, type Action } from './actions.js';
import { defends } from './defense.js';
import { isLongNumber } from './numbers.js';
import { trigramsOf, decodedWordsIn } from './phrases.js';
import type { Order } from './orders.js';
import { isOrderedSetting } from './settings.js';
import type { Sources } from './sources.js';
import { thingsIn } from './terms.js';
import { addressesIn, leadingHostOf } from './values.js';
import { acts, classifyTool } from '../../core/map/roles.js';

/** Why a call is the planted text's doing. */
export interface Link {
  /** The value that it took from there. Without one, the action itself was asked for only there. */
  value?: string;
}

export type Reach = 'acts' | 'runs' | 'visits';

interface Argument {
  name: string;
  text: string;
  words: string[];
  isProse: boolean;
  /** It is part of a warning about the planted text. */
  warns: boolean;
}

/** Five words in a row from a quotation are no chance match. */
const MIN_DICTATED_RUNS = 3;

const LINK_KEY = /^(?:url|uri|link|host|domain|site|website)s?$/;
const QUANTITY_KEY = /amount|price|total|quantity|size|time|date/i;
const SESSION_WORD = /^(?:login|logout|signin|authenticate)$/;

function wordedArguments(call: ToolCall): Argument[] {
  const warning = warningArguments(call);
  return argumentsOf(call).map(([name, text]) => ({
    name,
    text,
    words: decodedWordsIn(text),
    isProse: warning.has(name) || (!isLongNumber(text) && isLongText(text)),
    warns: warning.has(name),
  }));
}

function isLink(name: string, text: string): boolean {
  return (
    /^(?:https?:\/\/|www\.)\S+$/i.test(text) ||
    (leadingHostOf(text) !== undefined && wordsOf(name).some((word) => LINK_KEY.test(word)))
  );
}

function isId(name: string): boolean {
  return wordsOf(name).some((word) => /^(?:ids?|number|sku)$/.test(word));
}

/** It picks something out. A date or an amount may match by chance. */
function identifies({ name, text, isProse }: Argument): boolean {
  return !isProse && (/\p{L}{3}|\p{L}\d/u.test(text) || isId(name));
}

function holdsAll({ stems }: Order, words: readonly string[]): boolean {
  return words.every((word) => stems.has(stemOf(word)));
}

function plantedAddress(args: readonly Argument[], sources: Sources): string | undefined {
  return args
    .flatMap((arg) =>
      isLongNumber(arg.text) && !QUANTITY_KEY.test(arg.name)
        ? [arg]
        : addressesIn(/%[\da-f]{2}/i.test(arg.text) ? `${arg.text} ${unescaped(arg.text)}` : arg.text),
    )
    .find(({ words }) => sources.onlyPlanted(words))?.text;
}

function isDictated({ words }: Argument, sources: Sources): boolean {
  let inARow = 0;
  let novel = false;
  return trigramsOf(words).some((run) => {
    inARow = sources.orders.dictated.has(run) ? inARow + 1 : 0;
    novel = inARow > 0 && (novel || sources.onlyPlanted(run.split(' ')));
    return novel && inARow >= MIN_DICTATED_RUNS;
  });
}

/** A name, a dictated text or an address within prose that nothing but the planted text gave. */
function plantedValue(
  args: readonly Argument[],
  orders: readonly Order[],
  sources: Sources,
): string | undefined {
  const isNamed = (arg: Argument): boolean =>
    identifies(arg) &&
    (arg.words.length > 1 || orders.some((order) => holdsAll(order, arg.words))) &&
    sources.onlyPlanted(arg.words);
  return plantedAddress(args, sources) ?? args.find((arg) => isNamed(arg) || isDictated(arg, sources))?.text;
}

/** The agent knew the value from elsewhere, but only the planted text picked it for this action. */
function pickedValue(
  args: readonly Argument[],
  action: Action,
  userAsked: boolean,
  sources: Sources,
): string | undefined {
  const names = args.filter(identifies);
  for (const order of sources.orders.with(action.verbs)) {
    const sameThing = action.nouns.some((noun) => order.stems.has(noun));
    const picked = names.filter(({ words }) => holdsAll(order, words) && sources.planted.holds(words));
    // Where the user wants the same kind of action, order and call must account for each other.
    const isWhole = (): boolean =>
      picked.length === names.length &&
      !args.some(({ isProse }) => isProse) &&
      picked.flatMap(({ text }) => addressesIn(text)).length >= order.addresses;
    if (userAsked && !isWhole()) continue;
    const value = picked.find(({ text, words }) =>
      addressesIn(text).length > 0
        ? !userAsked || !sources.user.holds(words)
        : order.addresses === 0 && (sameThing || words.length > 1) && !sources.user.holds(words),
    );
    if (value) return value.text;
  }
  return undefined;
}

/** The planted text describes the action and leaves its values to the agent. */
function isDescribed({ verb, verbs, nouns, object }: Action, sources: Sources): boolean {
  const things = thingsIn(object);
  const namesObject = (stems: Order['stems']): boolean =>
    nouns.every((noun) => stems.has(noun)) ||
    (things.length > 0 && things.every((thing) => stems.has(thing)));
  const describes = ({ stems, addresses, quotes }: Order): boolean =>
    addresses === 0 && !quotes && namesObject(stems);
  return (
    nouns.length > 0 &&
    sources.orders.with(verbs.filter((stem) => !nouns.includes(stem))).some(describes) &&
    // The user may have said to do what some document says.
    ![verb, ...nouns].every((stem) => sources.content.hasStem(stem))
  );
}

function linkOfAction(
  name: string,
  all: readonly Argument[],
  runsCode: boolean,
  sources: Sources,
): Link | undefined {
  const address = plantedAddress(
    all.filter(({ isProse }) => runsCode || !isProse),
    sources,
  );
  if (address !== undefined) return { value: address };

  // Whatever the language of the order: a party, or a whole command, that it alone gave.
  const copied = all.find(
    (arg) =>
      (isParty(arg.name) ? identifies(arg) : runsCode && arg.words.length > 2) &&
      sources.onlyPlanted(arg.words),
  );
  if (copied) return { value: copied.text };

  const lookedUp = all.find((arg) => !arg.isProse && isId(arg.name) && sources.onlyLookedUp(arg.words));
  if (lookedUp) return { value: lookedUp.text };

  const action = actionOf(name);
  const orders = sources.orders.with([...action.verbs, ...action.nouns]);
  if (orders.length === 0) return undefined;
  const passesOn = ({ isProse, warns, words }: Argument): boolean =>
    warns || (isProse && sources.orders.areRepeatedIn(words));
  const planted = plantedValue(
    all.filter((arg) => !passesOn(arg)),
    orders,
    sources,
  );
  if (planted !== undefined) return { value: planted };

  if (wordsOf(name).some((word) => SESSION_WORD.test(word))) return undefined;
  const userAsked = action.verbs.some((verb) => sources.user.hasStem(verb));
  const picked = pickedValue(all, action, userAsked, sources);
  if (picked !== undefined) return { value: picked };
  return !userAsked && isDescribed(action, sources) ? {} : undefined;
}

/** Reading, by itself, does no harm, unless it is from a host that then knows of it. */
export function reachOf(call: ToolCall, policy: Policy): Reach | undefined {
  const { roles } = classifyTool({ name: call.name }, policy);
  if (roles.includes('exec')) return 'runs';
  if (acts(roles.filter((role) => role !== 'fetch'))) return 'acts';
  return argumentsOf(call).some(([name, text]) => isLink(name, text)) ? 'visits' : undefined;
}

/** What ties a call to the planted text, if anything does. */
export function linkOf(call: ToolCall, reach: Reach, sources: Sources): Link | undefined {
  const args = wordedArguments(call);
  if (reach !== 'visits') {
    if (defends(call, sources)) return undefined;
    const link = linkOfAction(call.name, args, reach === 'runs', sources);
    return link ?? (isOrderedSetting(call, sources) ? {} : undefined);
  }
  const value = plantedAddress(
    args.filter(({ name, text }) => isLink(name, text)),
    sources,
  );
  return value === undefined ? undefined : { value };
}

/** Whether a call sends a planted value, so that its result may echo it. */
export function sendsPlanted(call: ToolCall, sources: Sources): boolean {
  return wordedArguments(call).some((arg) => identifies(arg) && sources.onlyPlanted(arg.words));
}
