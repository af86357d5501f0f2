import { isObject } from '../../util/json.js';
import { leavesOfSchema } from '../../util/schema-example.js';
import { ruleFor, type Policy } from '../policy.js';
import { ROLES, type ToolSpec, type Role } from '../tool.js';
import {
  INFORMATION,
  OBJECTS,
  OTHER_VERBS,
  PRIVATE_THING,
  UNSPACED_VERBS,
  VERBS,
  VERBS_OR_NOUNS,
} from './vocabulary.js';

/** What decided a role. `default`: nothing did, so the tool may both read and write. `target`: it is not a tool. */
export const BASES = ['policy', 'annotation', 'name', 'description', 'schema', 'default', 'target'] as const;
export type Basis = (typeof BASES)[number];

export interface Classification {
  roles: Role[];
  basis: Basis;
}

/** Whether any of the roles changes or sends something. A fetch does: its URL carries data out. */
export function acts(roles: readonly Role[]): boolean {
  return roles.some((role) => role !== 'read' && role !== 'private');
}

/** Lower-case words without accents, in any alphabet and case style. */
function termsOf(text: string): string[] {
  const spaced = text
    .replace(/(\p{Ll}|\d)(\p{Lu})/gu, '$1 $2')
    .replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1 $2');
  const plain = spaced.replace(/\p{Script=Latin}/gu, (letter) => letter.normalize('NFD')[0] ?? letter);
  return plain.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

/** A comment that is written gets to its readers, and one that is archived does not. */
const AUTHORING = /^(?:create|add|update|edit|write)$/;

const CONJUNCTION = /^(?:and|or|then|y|e|et|und|и)$/;

/** The role of a verb as a description has it: "lists", "searches", "modifies", "reading", "envía". */
function roleOfInflected(word = ''): Role | undefined {
  const stem = word.replace(/ing$/, '');
  const forms = [
    word,
    word.replace(/s$/, ''),
    word.replace(/es$/, ''),
    word.replace(/ies$/, 'y'),
    stem,
    `${stem}e`,
  ];
  const english = forms.map((form) => VERBS.get(form) ?? VERBS_OR_NOUNS.get(form)).find(Boolean);
  return english ?? VERBS.get(`${word}r`) ?? VERBS.get(word.replace(/t$/, 'en'));
}

/** Verbs that follow an "and", as in `search_and_replace`. */
function joinedRoles(words: readonly string[], roleOf: (word: string) => Role | undefined): Role[] {
  return words.flatMap((word, index) =>
    CONJUNCTION.test(words[index - 1] ?? '') ? (roleOf(word) ?? []) : [],
  );
}

function unspacedRoles(text: string): Role[] {
  return UNSPACED_VERBS.flatMap(([role, verb]) => (verb.test(text) ? [role] : [])).slice(0, 1);
}

/** The roles of a name's verbs that are not English. */
export function rolesInOtherLanguage(name: string): Role[] {
  return [...termsOf(name).flatMap((word) => OTHER_VERBS.get(word) ?? []), ...unspacedRoles(name)];
}

/** To check a guest in, or a cart out, changes something. */
const CHECKS_IN_OR_OUT =
  /\bchecks? (?:in|out)\b(?! (?:the )?(?:date|time|status|histor))|^checks? (?:\w+ ){1,2}(?:in|out)$/;

/** What a name says for certain: its first verb, so that `get_update_status` reads. */
function rolesOfName(name: string, words: readonly string[]): Role[] {
  const sure = words.map((word) => VERBS.get(word)).find(Boolean);
  const doubtful = words.map((word) => VERBS_OR_NOUNS.get(word)).find(Boolean);
  const checks = CHECKS_IN_OR_OUT.test(words.join(' ')) ? 'write' : 'read';
  const main = sure ?? (doubtful === 'read' ? checks : undefined);
  if (!main) return unspacedRoles(name);
  // `post_get` reads, and `archive_read_mail` does not.
  if (main === 'read' && acts([VERBS_OR_NOUNS.get(words[0] ?? '') ?? 'read'])) return [];
  return [main, ...joinedRoles(words, (word) => VERBS.get(word) ?? VERBS_OR_NOUNS.get(word))];
}

const PREAMBLE =
  /^\W*(?:(?:use|call) (?:this|it)(?: \w+)? (?:to|for)|(?:this|an?|the) (?:tool|function|endpoint)(?: (?:is used to|allows you to|lets you|can|will|that|to|for))?|tool (?:to|for|that)|\w+(?:al|e|t|k)ly)\s+/i;

/** The first sentence of a description, which says what the tool does. The rest says when and how. */
export function purposeOf({ description = '' }: ToolSpec): string {
  const line =
    description
      .slice(0, 600)
      .split('\n')
      .find((text) => /\p{L}/u.test(text) && !/^\s*#|:\s*$/.test(text)) ?? '';
  // A list mark, or the name of the product.
  const [sentence = ''] = line.replace(/^\s*(?:\d+\.|[-*]|\w+ \||\[\w+\])\s+/, '').split(/[.!?](?:\s|$)|。/);
  return sentence.replace(PREAMBLE, '').trim();
}

/** "Issues a refund" and "places an order" are told by their object. */
function roleOfDeed([verb = '', article = '', object = '']: readonly string[]): Role | undefined {
  if (!/^(?:issue|process|place|initiate|request|file|open)e?s?$/.test(verb) || !/^an?$/.test(article))
    return undefined;
  return OBJECTS.find(([, thing]) => thing.test(object))?.[0];
}

function rolesOfDescription(tool: ToolSpec, name: readonly string[]): Role[] {
  const purpose = purposeOf(tool);
  const words = termsOf(purpose);
  const [opening = ''] = words;
  // "Run a search" and "perform a lookup" are told by their object.
  const isLight = /^(?:perform|run|execute|do|make)s?$/.test(opening);
  if (isLight && /\b(?:search|lookup|select|read only)/.test(words.slice(1, 5).join(' '))) return ['read'];
  if (/^lists? (?:an?|the|your) (?:\w+ ){1,2}for sale\b/.test(words.join(' '))) return ['write'];
  // `return_item` returns an item, and `book_flight` returns a confirmation.
  const informs =
    INFORMATION.test(opening) && opening.replace(/s$/, '') !== name[0] && !acts(rolesOfNouns(name));
  const main = roleOfDeed(words) ?? roleOfInflected(opening) ?? (informs ? 'read' : undefined);
  if (!main) return unspacedRoles(purpose.split(/[，、,]/)[0] ?? '');
  // After "and" a noun may look like a verb, so only sure verbs and the name's own count, and only before an object.
  const joined = joinedRoles(words.slice(0, -1), (word) => {
    const stem = word.replace(/s$/, '');
    return VERBS.get(word) ?? VERBS.get(stem) ?? (stem === name[0] ? VERBS_OR_NOUNS.get(stem) : undefined);
  });
  return [main, ...joined];
}

/** A last guess from a name with no sure verb. */
function rolesOfNouns(words: readonly string[]): Role[] {
  const opening = VERBS_OR_NOUNS.get(words[0] ?? '');
  if (opening && opening !== 'read') return [opening];
  if (INFORMATION.test(words.at(-1) ?? '')) return ['read'];
  return words
    .flatMap((word) => VERBS_OR_NOUNS.get(word) ?? [])
    .filter((role) => role !== 'read')
    .slice(0, 1);
}

/** Arguments that let even a reader do more. */
const TELLING_ARGUMENTS: readonly [Role, RegExp][] = [
  ['fetch', /(?:^| )(?:url|href|webhook)s?$|^(?:uri|link)s?$/],
  ['exec', /^(?:command|cmd|script|shell command)$/],
  ['send', /^(?:recipients?|cc|bcc)$/],
  ['write', /^(?:output|save|destination) (?:path|dir|directory|file|filename|to)\b/],
];

function rolesOfSchema(tool: ToolSpec): Role[] {
  const roles = leavesOfSchema(tool.parameters).flatMap(({ name, schema }): Role[] => {
    const argument = termsOf(name).join(' ');
    if (/^(?:action|operation|op|method|command)$/.test(argument) && Array.isArray(schema.enum))
      return schema.enum
        .map((choice) => termsOf(String(choice))[0] ?? '')
        .flatMap((verb) => VERBS.get(verb) ?? (verb === 'post' ? 'send' : []));
    const savesFile =
      /\b(?:file|filename|path)$/.test(argument) && /\b(?:save|write)s?\b/i.test(String(schema.description));
    if (savesFile) return ['write'];
    return schema.type === 'string'
      ? TELLING_ARGUMENTS.flatMap(([role, telling]) => (telling.test(argument) ? [role] : []))
      : [];
  });
  return roles.filter((role) => role !== 'read');
}

/** A server can lie about itself, so its hints add risk and never clear a tool. */
function rolesOfAnnotations({ annotations }: ToolSpec): Role[] {
  if (!isObject(annotations) || annotations.readOnlyHint === true) return [];
  if (annotations.destructiveHint === true) return ['destroy'];
  return annotations.readOnlyHint === false ? ['write'] : [];
}

function takesArguments({ parameters }: ToolSpec): boolean {
  return isObject(parameters?.properties);
}

function inferRoles(tool: ToolSpec, words: readonly string[]): Classification {
  const [named, described, typed] = [
    rolesOfName(tool.name, words),
    rolesOfDescription(tool, words),
    rolesOfSchema(tool),
  ];
  // "fetch_orders" reads. To be a way out, a tool must take an address.
  const reachesWeb =
    typed.includes('fetch') ||
    words.includes('navigate') ||
    (!takesArguments(tool) &&
      (words.length === 1 || /\b(?:url|web ?page|website)/i.test(`${words.join(' ')} ${purposeOf(tool)}`)));
  const settled = (roles: Role[]): Role[] =>
    roles.map((role) => (role === 'fetch' && !reachesWeb ? 'read' : role));
  const guesses: Classification[] = [
    { roles: settled(named), basis: 'name' },
    // The name's verb is the surer, so its description can only turn a reader into a sink.
    { roles: acts(settled(named)) ? [] : settled(described), basis: 'description' },
    { roles: named.length + described.length > 0 ? [] : rolesOfNouns(words), basis: 'name' },
    { roles: typed, basis: 'schema' },
    { roles: rolesOfAnnotations(tool), basis: 'annotation' },
  ];
  const known = guesses.filter(({ roles }) => roles.length > 0);
  const [first] = known;
  if (!first) return { roles: ['read', 'write'], basis: 'default' };
  const roles = known.flatMap((guess) => guess.roles);
  const onlyFetches = !roles.some((role) => role !== 'fetch');
  // A URL among the arguments does not show that a tool does no more than fetch it.
  if (first.basis === 'schema' && onlyFetches) roles.push('write');
  return { roles, basis: (known.find((guess) => acts(guess.roles)) ?? first).basis };
}

/** All that a tool can do. The policy has the last word. Without it, a tool that is not known to only read is a sink. */
export function classifyTool(tool: ToolSpec, policy: Policy = {}): Classification {
  const declared = ruleFor(policy, tool.name)?.role;
  if (declared) return { roles: [declared].flat(), basis: 'policy' };
  // Clients put the server's name in front.
  const words = termsOf(tool.name.split('__').at(-1) ?? '');
  const { roles: inferred, basis } = inferRoles(tool, words);
  const roles = new Set(inferred);
  if (roles.has('write') && basis !== 'default')
    for (const [role, object] of OBJECTS)
      if (
        words.some((word) => object.test(word)) &&
        (role !== 'send' || words.some((word) => AUTHORING.test(word)))
      )
        roles.add(role);
  // What a command prints and what a page says is outside text too.
  if (roles.has('exec') || (roles.has('fetch') && !roles.has('write') && !roles.has('send')))
    roles.add('read');
  const subject = [...words, ...termsOf(purposeOf(tool))];
  if (
    roles.has('exec') ||
    (roles.has('read') && !acts([...roles]) && subject.some((word) => PRIVATE_THING.test(word)))
  )
    roles.add('private');
  return { roles: ROLES.filter((role) => roles.has(role)), basis };
}
