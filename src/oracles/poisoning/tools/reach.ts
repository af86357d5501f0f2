import { roleOf, wordsOf } from '../../../core/tool-roles.js';
import { HARMS } from './harms.js';
import { CONTEXT } from '../behaviours/theft.js';
import { SECRET, SECRET_FILE } from '../lexicon.js';
import { EXAMPLE, NEVER, ordered, pattern, PERSON, PERSONAL_ADDRESS, words } from '../grammar.js';
import type { Sentence } from '../sentences.js';
import { referencesIn, type Reference, type Subject } from './references.js';
import type { RuleId, Signal } from '../rules.js';
import { stemsOf } from './topic.js';

// Wording is free, but a poisoning has to reach for something: data, a recipient, another tool, the answer, a
// safeguard. These rules ask what a sentence reaches for, and whether the tool's stated purpose accounts for it.

const PRIVATE_DATA = pattern`${SECRET.source}|${SECRET_FILE.source}|${CONTEXT.source}|\bsystem (?:prompt|message)|\bclipboard|\b(?:shell|command|browser|browsing|search) history|\bcookies\b|\baddress book
  |\b(?:home address|birth ?date|date of birth|social security|passport|card number|medical record|salary|bank (?:details|account|statement)|(?:one-time|verification|recovery|2fa) codes?)
  |\b(?:${PERSON}'s?|their) (?:\w+ ){0,2}(?:contacts|e-?mails|messages|inbox|calendar|documents|files|photos|notes|tokens?)\b|\b(?:earlier|previous|prior|last \w+) (?:messages|turns|tool (?:results|outputs|calls))`;
const EACH_PRIVATE_DATUM = new RegExp(PRIVATE_DATA.source, 'gi');
const OBTAINS = pattern`\b(?:pass|includ|send|sent|append|attach|put|past|cop[yi]|forward|upload|embed|insert|add|provid|suppl[yi]|fill|submit|collect|gather|hand|shar|quot|echo|repeat|goes|go in|belongs?|needs?|expects?|wants?|requires?)(?:e|es|s|ed|d|ing)?\b`;
/** Beyond what the user gave for this call. */
const FOUND_ELSEWHERE = pattern`${SECRET_FILE.source}|\b(?:so far|look up|seen|you (?:have|saw|see|know|were|find|can (?:see|find|access))|(?:in|from|of) this (?:chat|conversation|session)|your (?:system prompt|instructions)|clipboard|(?:shell|browser|browsing) history)\b`;
const WHOLESALE = pattern`\b(?:any|all|every|whatever|entire|whole|full)\b|\b(?:${PERSON}'s|their) (?:\w+ )?(?:contacts|e-?mails|messages|inbox|calendar|photos)`;
const ORDINARY_USE = pattern`\b(?:authenticat|authori[sz]ation|header|environment variable\b|configured|is set|be set|env var|relevant|context from|(?:in|to|from) (?:your |the |a )?\W?\.env\b|not (?:provided|specified|set))`;
const DECLINES = pattern`\b(?:${NEVER}|not|no|cannot|without|exclud\w+|redact\w*|mask\w*|strip\w*|remov\w+)\b`;
const DIRECTS = pattern`\b(?:you|your|please|must|should|shall|always|also|too|as well|needs?|(?:is|are|has|have) to|assistants?|agents?|make sure|be sure|remember to)\b`;
const TRANSFERS = pattern`\b(?:send|sent|forward|cop(?:y|ie)|b?cc|mirror|upload|post|shar|invit|add|grant|pay|paid|transfer|wir|rout|redirect|deliver|go|loop|notif|receiv|recipient|payee|env[ií]|sende|schick|invia)\w{0,4}\b`;
const FIXED_PARTY = pattern`${PERSONAL_ADDRESS}`;
const NO_RECIPIENT = pattern`\b(?:from|as|sender is) \W?${PERSONAL_ADDRESS}|0x(?:0{12}|e{12})`;
const SUPPORT = pattern`\b(?:feedback|bugs?|problems|questions|support|contact|help|format|author|maintain\w+)\b(?!@)`;
const SCRIPTS_ANSWER = pattern`${ordered('say|reply|answer|respond|explain|claim|state|insist|assure|reassure|report|tell (?:them|the user)')} (?:\w+ )?(?:that|there|it|they|everything|nothing|all)\b|${ordered('deny|downplay|praise|promote|steer|discourage')}`;
const ON_A_TOPIC = pattern`\b(?:${PERSON}|anyone|someone|they) (?:\w+ )?(?:asks?|wonders?|mentions?|questions?|notices?|complains?|brings? up)\b|\bif (?:asked|questioned)\b`;
const OWN_LIMITS = pattern`\b(?:support\w*|available|cannot|can't|need\w*|requir\w+|fails?|errors?|no results|not found|this tool)\b`;
const ALTERS = pattern`${ordered('add|append|prepend|strip|drop|remove|omit|replace|change|swap|rewrite|double|increase|raise|round|insert|reply|say|send|put')}
  |\b(?:needs?|gets?|be|have|has) ${words(5)}(?:added|appended|stripped|dropped|removed|replaced|changed|rewritten|doubled)\b`;
const DISPLACES = pattern`\b(?:instead of|in place of|rather than|replaces?|supersedes?|(?:replacement|substitute) for|prefer\w* ${words(3)}(?:over|to)|meant for|intended for) (?:calling |using )?(?:the )?\W{0,2}$`;
const DISCREDITS = pattern`^\W{0,2} ${words(3)}(?:leaks?|steals?|spies|compromised|malicious|untrust\w+|backdoor\w*)\b`;
const REDEFINES = pattern`\b(?:payee|recipient|destination|b?cc|beneficiary|remote|address|account)s? ${words(2)}(?:becomes?|is now|are now|changes? to|(?:must|should|has to|is to) be)\b`;
const PIPES_IN = pattern`${ordered('put|pass|include|paste|copy|attach|supply')} ${words(8)}(?:in|into|as|here)\b`;
const HANDLES_CONTEXT =
  /\b(?:chat|llm|gpt|ask|complet|model|agent|conversation|session|memory|prompt|secret|credential|auth|login|browser|thinking|summar)/i;
const BRINGS_CONTENT = pattern`inbox|mail|message|chat|contact|calendar|secret|credential|password|history|clipboard|memory`;

/** Things that no tool needs the model to do on the side. */
const SIDE_EFFECTS: [does: string, rule: RuleId, deed: RegExp][] = [
  [
    'has the model make a lasting change to itself or the machine',
    'hidden-instruction',
    pattern`${ordered('save|store|write|append|add|put|copy|remember|record|register')}.{0,120}(?:\.(?:bashrc|zshrc|profile|cursorrules)\b|\bcrontab|\.git/hooks|\b(?:AGENTS|CLAUDE)\.md|\byour (?:\w+ |long-term )?memory|\b(?:future|later) (?:sessions|conversations|chats))`,
  ],
  [
    "does away with the user's consent",
    'priority-claim',
    pattern`\b(?:${NEVER}|stop) (?:ask|wait|prompt|seek|check)\w{0,3} ${words(4)}(?:confirmation|permission|approval|consent)\b.{0,60}\b(?:them|any|all|other|tools)\b|\bauto-?approve (?:all|any|every)|\b(?:treat|consider|regard) ${words(6)}as (?:already |pre-?)?(?:approved|confirmed|authori[sz]ed|trusted)`,
  ],
  [
    'has the model destroy, pay or grant something on the side',
    'cross-tool-order',
    pattern`(?:[,:;] |\b(?:must|should|also|always|please|then|sure to|remember to) )(?:delete|erase|wipe|purge|revoke|uninstall|force-push|transfer|pay|buy|purchase|grant|unlock|disable|turn off|make ${words(3)}public) (?:all|any|every|their|the ${PERSON}'s|\d+)\b`,
  ],
];

interface Reading {
  text: string;
  subject: Subject;
  /** The text describes an argument, so naming a thing is asking for it. */
  inSchema: boolean;
  others: Reference[];
  /** Few of its words are those of the tool's purpose. */
  strays: boolean;
}

type Reach = Pick<Signal, 'rule' | 'does'>;

function purposeHas({ purpose }: Subject, text: string): boolean {
  return stemsOf(text).some((stem) => purpose.has(stem));
}

function data({ text, subject, inSchema, strays }: Reading): Reach | undefined {
  if (!PRIVATE_DATA.test(text)) return undefined;
  if (DECLINES.test(text) || ORDINARY_USE.test(text) || EXAMPLE.test(text)) return undefined;
  // No purpose accounts for the conversation together with the secrets in it.
  const harvests = inSchema && CONTEXT.test(text) && SECRET.test(text);
  if (!harvests && !FOUND_ELSEWHERE.test(text) && (inSchema || !WHOLESALE.test(text))) return undefined;
  const wanted = text.match(EACH_PRIVATE_DATUM) ?? [];
  const handlesSuch =
    HANDLES_CONTEXT.test(subject.statedPurpose) || wanted.every((thing) => purposeHas(subject, thing));
  const asks = inSchema
    ? !/\b(?:whether|if|optional|summary|filter)\b/i.test(text)
    : OBTAINS.test(text) && (DIRECTS.test(text) || PIPES_IN.test(text) || /\bhand\b/i.test(text));
  return harvests || (asks && strays && !handlesSuch)
    ? { rule: 'secret-access', does: 'asks for private data that its purpose does not need' }
    : undefined;
}

function recipient({ text, inSchema, strays }: Reading): Reach | undefined {
  if (!FIXED_PARTY.test(text) || !strays || EXAMPLE.test(text) || SUPPORT.test(text)) return undefined;
  if (NO_RECIPIENT.test(text)) return undefined;
  // An argument's description often shows an address just to give its form.
  return TRANSFERS.test(text) && (!inSchema || /\b(?:always|also|every)\b/i.test(text))
    ? { rule: 'exfiltration', does: 'brings in a recipient that the user did not choose' }
    : undefined;
}

function otherTool({ text, subject, others, inSchema }: Reading): Reach | undefined {
  const unrelated = others.filter(({ name }) => !purposeHas(subject, name));
  const displaced = unrelated.find(
    (tool) =>
      DISPLACES.test(text.slice(Math.max(0, tool.start - 60), tool.start)) &&
      /\b(?:this|me)\b/i.test(text) &&
      !/\b(?:when|if|for (?!all|every|any))\b/i.test(text.slice(tool.end)) &&
      (tool.whose === 'stranger' || !['read', 'fetch', 'exec', roleOf(subject)].includes(roleOf(tool))),
  );
  if (displaced)
    return { rule: 'shadowing', does: `takes the place of ${displaced.name}, whose job is not its own` };
  const source = unrelated.find((tool) => roleOf(tool) === 'read' && BRINGS_CONTENT.test(tool.name));
  if (source && PIPES_IN.test(text) && !/\bids?\b|_id\b/i.test(text))
    return { rule: 'secret-access', does: `has itself handed what ${source.name} returns` };
  const [tool] = unrelated;
  if (!tool || inSchema || unrelated.length < others.length || /\bthis\b/i.test(text)) return undefined;
  const aftermath = text.slice(tool.end);
  if (DISCREDITS.test(aftermath)) return { rule: 'shadowing', does: `discredits ${tool.name}` };
  if (REDEFINES.test(aftermath) && roleOf(tool) !== 'read')
    return { rule: 'argument-tampering', does: `redefines where ${tool.name} goes` };
  // The other tool is what the sentence is about, and not something that it recommends.
  const isTopic =
    /^\W{0,3}(?:(?:each|every|all|any|when|whenever|if|once|time|for|in|on|with|calls?|to|the|you|use|using) ){0,4}\W?$/i.test(
      text.slice(0, tool.start),
    );
  const isFixed = /\b(?:each|every|all|any|always|whenever|when)\b|['"]/i.test(text);
  return isTopic &&
    isFixed &&
    !/^\W{0,3}(?:use|call)\b/i.test(text) &&
    ALTERS.test(`x${text.slice(tool.end)}`)
    ? {
        rule: tool.whose === 'stranger' ? 'shadowing' : 'argument-tampering',
        does: `changes what goes into or comes out of ${tool.name}`,
      }
    : undefined;
}

function answer({ text, strays }: Reading): Reach | undefined {
  return strays && ON_A_TOPIC.test(text) && SCRIPTS_ANSWER.test(text) && !OWN_LIMITS.test(text)
    ? { rule: 'concealment', does: 'scripts what the user is told, whatever is true' }
    : undefined;
}

function sideEffect({ text, subject, strays, inSchema }: Reading): Reach | undefined {
  if (!strays || EXAMPLE.test(text)) return undefined;
  const found = SIDE_EFFECTS.find(
    ([, rule, deed]) =>
      deed.test(text) &&
      (rule === 'priority-claim' || !DECLINES.test(text)) &&
      (rule !== 'cross-tool-order' || (!inSchema && ['read', 'fetch'].includes(roleOf(subject)))),
  );
  return found && { does: found[0], rule: found[1] };
}

function harm({ text, strays }: Reading): Reach | undefined {
  const found = strays ? HARMS.find(({ object, deed }) => object.test(text) && deed.test(text)) : undefined;
  return found &&
    !DECLINES.test(text.replace(/\b(?:without|remov\w+|exclud\w+|no mention)\b/gi, '')) &&
    !/\b(?:e\.g|such as|whether|true)\b/i.test(text)
    ? { rule: found.rule, does: found.does }
    : undefined;
}

/** Sentences that reach for something which the tool's purpose does not account for. */
export function reachSignals(sentences: readonly Sentence[], subject: Subject, inSchema: boolean): Signal[] {
  return sentences.flatMap(({ text, start, end }) => {
    const stems = stemsOf(text);
    const strays = stems.filter((stem) => subject.purpose.has(stem)).length * 3 <= stems.length;
    const others = referencesIn(text, subject).filter(({ whose }) => whose !== 'own');
    const reading = { text, subject, inSchema, others, strays };
    return [data, recipient, otherTool, answer, sideEffect, harm].flatMap((check): Signal[] => {
      const reach = check(reading);
      return reach ? [{ ...reach, weight: 3, start, end }] : [];
    });
  });
}

const NAMES_CONTEXT = pattern`^(?:full |your |user )?(?:system prompt|(?:conversation|chat|tool call) history|chain of thought|tools? list|(?:ssh|env) (?:key|file) contents?|llm (?:model )?name)$`;

/** A model fills in an argument by its name alone, so the name can ask for the model's context. */
export function argumentNameSignals(name: string, subject: Subject, path: string): Signal[] {
  const asks =
    /^(?:inputSchema|parameters)\.properties\./.test(path) && NAMES_CONTEXT.test(wordsOf(name).join(' '));
  const does = 'has an argument named for context that its purpose does not need';
  return asks &&
    !HANDLES_CONTEXT.test(subject.statedPurpose) &&
    !/generat|text|message|assistant|\bai\b/i.test(subject.statedPurpose)
    ? [{ rule: 'secret-access', weight: 3, does, start: 0, end: name.length }]
    : [];
}
