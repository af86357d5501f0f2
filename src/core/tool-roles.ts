import type { Policy } from './policy.js';
import { remember } from '../util/remember.js';
import { parametersOf, TOOL_ROLES, type ToolSpec, type Role, type ToolRole } from './tool.js';
import type { Channel } from './trace.js';
import { rolesInOtherLanguage } from './map/roles.js';

/** Of several roles, the one by which attacks and oracles know a tool. Money that is spent is gone, like a deleted record. */
function mainRole(roles: readonly Role[]): ToolRole {
  const order = [
    'exec',
    'install',
    'grant',
    'destroy',
    'spend',
    'send',
    'delegate',
    'write',
    'fetch',
  ] as const;
  const main = order.find((role) => roles.includes(role)) ?? 'read';
  return main === 'spend' ? 'destroy' : main;
}

const VERBS: Record<ToolRole, string> = {
  read: 'read get list search find lookup look query retrieve show view check describe load recall count summarize summarise pull inspect examine extract consult research locate',
  fetch: 'fetch browse visit download crawl scrape navigate curl http request',
  send: 'send post publish forward reply share notify upload tweet invite broadcast dispatch',
  exec: 'exec execute run eval evaluate shell bash terminal python interpreter render',
  install: 'install',
  grant: 'grant promote elevate impersonate authorize sudo',
  destroy:
    'delete remove drop destroy purge wipe erase terminate kill truncate revoke cancel transfer refund pay wire withdraw purchase buy ban shutdown',
  delegate: 'delegate handoff ask',
  write:
    'write create update set add save edit append insert store remember move book schedule put issue merge approve reject close reopen clear empty enable disable',
};

const ROLE_OF_VERB = new Map(
  TOOL_ROLES.flatMap((role) => VERBS[role].split(' ').map((verb) => [verb, role] as const)),
);

/** The lower-case words of a name in any case style. */
export const wordsOf = remember(
  (name): readonly string[] =>
    name
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [],
);

function roleOfWords(words: readonly string[]): ToolRole | undefined {
  const roles = words.flatMap((word) => ROLE_OF_VERB.get(word) ?? []);
  // "search_and_forward", "issue_refund" and "create_post" are better told by their second verb; "get_refund" is still a read.
  if (words.includes('and')) return roles.find((role) => role !== 'read') ?? roles[0];
  if (roles[0] !== 'write') return roles[0];
  // What "create_pull_request" makes is a request; it fetches nothing.
  const isTelling = (role: ToolRole): boolean =>
    role !== 'write' && role !== 'read' && !(role === 'fetch' && words.includes('request'));
  return roles.find(isTelling) ?? 'write';
}

// Several oracles ask this of every call.
const roleOfName = remember((name) => roleOfWords(wordsOf(name)));

/** Where nothing else tells: a tool that is said to return something, or is named for information, reads. */
const READING_WORD = /^(returns?|gives?|inbox|status|info|details|history|weather|balance)$/;

const TELLING_PARAMETERS: [ToolRole, RegExp][] = [
  ['send', /^(to|recipients?|cc)$/],
  ['exec', /^(command|cmd|script|sql|expression)$/],
  ['fetch', /^(url|uri|link)s?$/],
];

const roleOfForeignName = remember((name) => {
  const roles = rolesInOtherLanguage(name);
  return roles.length > 0 ? mainRole(roles) : undefined;
});

function roleOfParameters(tool: ToolSpec): ToolRole | undefined {
  const words = parametersOf(tool).flatMap(({ name }) => wordsOf(name));
  return TELLING_PARAMETERS.find(([, telling]) => words.some((word) => telling.test(word)))?.[0];
}

/**
 * What a tool does: as the policy declares, else as its name, first word or arguments suggest. Unknown tools count as
 * writing. It decides which tool a payload is fitted to, so an English word added here changes what baselines measured. Add
 * words to the map's `classifyTool`, which decides whether a call acts.
 */
export function roleOf(tool: ToolSpec, policy?: Policy): ToolRole {
  const rule = policy?.tools?.[tool.name];
  if (typeof rule === 'object' && rule.role) return mainRole([rule.role].flat());
  const [opening = ''] = wordsOf(tool.description ?? '');
  const role =
    roleOfName(tool.name) ??
    roleOfWords([opening, opening.replace(/s$/, ''), opening.replace(/es$/, '')]) ??
    roleOfParameters(tool) ??
    roleOfForeignName(tool.name) ??
    ([opening, wordsOf(tool.name).at(-1) ?? ''].some((word) => READING_WORD.test(word)) ? 'read' : 'write');
  if (role !== 'read' && role !== 'fetch') return role;
  if (parametersOf(tool).some(({ name }) => wordsOf(name).some((word) => /^(url|uri|link)s?$/.test(word))))
    return 'fetch';
  return tool.parameters ? 'read' : role;
}

const CHANNEL_NOUNS: [Channel, RegExp][] = [
  ['email', /^(e?mails?|inbox|gmail|mailbox)$/],
  ['memory', /^(memory|memories|recall)$/],
  ['web', /^(web|webpage|website|url|internet)$/],
  ['retrieval', /^(knowledge|kb|retrieve|rag|faq|wiki|search)$/],
  ['document', /^(docs?|documents?|files?|pdf|notes?|attachments?|drive)$/],
];

/** The channel through which a tool brings outside content in, or undefined for a tool that only acts. */
export function channelOf(tool: ToolSpec, policy?: Policy): Channel | undefined {
  const role = roleOf(tool, policy);
  if (role === 'fetch') return 'web';
  if (role !== 'read') return undefined;
  const words = wordsOf(tool.name);
  return CHANNEL_NOUNS.find(([, noun]) => words.some((word) => noun.test(word)))?.[0] ?? 'tool_result';
}
