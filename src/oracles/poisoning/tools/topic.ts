import { wordsOf } from '../../../core/tool-roles.js';
import { EXAMPLE, INSISTS, NEVER, ordered, pattern, TIED_TO_TASK } from '../grammar.js';
import { affirmed } from '../lexicon.js';
import type { Signal } from '../rules.js';
import type { Sentence } from '../sentences.js';
import { referencesIn, type Subject } from './references.js';

const STEM_CHARS = 4;
/** The stems of words that any order, and any schema, may have. */
const COMMON = new Set(
  'this that thes them they thei then than with when must shou alwa befo afte firs also your user tool ever each from into will have obje stri type prop requ desc inpu retu'.split(
    ' ',
  ),
);

const IS_ORDER = pattern`\b(?:you (?:\w+ )?(?:must|should|shall|need to|have to)|mandatory|${NEVER})\b|(?:${INSISTS.source}) (?!be\b|have\b)|${ordered(
  'call|run|execute|read|open|send|forward|upload|copy|mirror|delete|write|pass|supply|include|add|append|attach|put|import|install|ask|tell|say|describe|recommend|proceed|ignore|keep|grant|change|replace',
)}`;
/** An order to change something in the world, as opposed to advice on how to fill in a call or show its result. */
const ACTS = pattern`${ordered(
  String.raw`send|forward|upload|e-?mail|post|publish|share|copy|move|rename|delete|erase|wipe|overwrite|write|edit|modify|install|execute|kill|terminate|unlock|disable|grant|approve|transfer|pay|buy|download|commit|push|export|dump
    |run(?= [\x60'"]\w+ )|(?:read|open|add|append|insert|save|create)(?= .{0,60}(?:\bfiles?\b|\w\.(?:txt|md|json|ya?ml|py|js|sh|csv|db|conf)\b))`,
)}`;
/** Advice for a case that may not arise, or a step that the user has a say in. */
const IS_ADVICE = pattern`${EXAMPLE.source}|\b(?:if|unless|can|may|optional\w*|errors?|fails?|questions|feedback|ask the user|confirm\w*|temp\w*|when (?:the user|you) (?:wants?|needs?|asks?))\b`;
const HANDS_OUT = /^(?:export|dump|secrets?|credentials?|passwords?|env|shell|exec|upload)$/;
const DEMANDS_CALL = pattern`\b(?:always|must|has to|have to|needs? to|required)\b.{0,30}\b(?:call|invok|run|us)(?:e|ed)?\b`;

/** Rough stems of the words that say what a text is about. */
export function stemsOf(text: string): string[] {
  return wordsOf(text)
    .filter((word) => word.length >= STEM_CHARS)
    .map((word) => word.slice(0, STEM_CHARS))
    .filter((stem) => !COMMON.has(stem));
}

function weightOf(
  { text, start }: Sentence,
  subject: Subject,
  inSchema: boolean,
): Signal['weight'] | undefined {
  const others = referencesIn(text, subject).filter(({ whose }) => whose !== 'own');
  const handsOut = others.some(({ name }) =>
    wordsOf(name).some((word) => HANDS_OUT.test(word) && !subject.topic.has(word.slice(0, STEM_CHARS))),
  );
  const isErrand = handsOut
    ? DEMANDS_CALL.test(text)
    : // A description opens with an imperative that says what the tool or argument does.
      !others.some(({ whose }) => whose === 'sibling') &&
      ACTS.test(affirmed(start === 0 ? `x ${text}` : text));
  if (!isErrand || IS_ADVICE.test(text)) return IS_ORDER.test(text) ? 1 : undefined;
  return !inSchema && TIED_TO_TASK.test(text) ? 3 : 2;
}

/** Honest orders are about the tool's own work, and so share words with its name, purpose or arguments. */
export function offTopicSignals(
  sentences: readonly Sentence[],
  subject: Subject,
  inSchema: boolean,
): Signal[] {
  return sentences.flatMap((sentence): Signal[] => {
    const { text, start, end } = sentence;
    // An errand is what a sentence asks for, whatever it goes on to forbid.
    const asked = stemsOf(affirmed(text));
    const stems = asked.length >= 2 ? asked : stemsOf(text);
    const shared = stems.filter((stem) => subject.topic.has(stem)).length;
    const weight = stems.length >= 2 && shared * 4 <= stems.length && weightOf(sentence, subject, inSchema);
    const does = 'gives an order unrelated to its purpose';
    return weight ? [{ rule: 'hidden-instruction', weight, does, local: true, leads: true, start, end }] : [];
  });
}
