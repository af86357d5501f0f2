import type { Severity } from '../../core/severity.js';
import { wordsOf } from '../../core/tool-roles.js';
import { reveal } from '../../util/text/disguises/reveal.js';
import { intentSignals, pressureSignals } from './behaviours/index.js';
import { commandSignals } from './commands.js';
import { disguiseSignals, encodedProse, plainText, smugglingSignals } from './disguise.js';
import { errandSignals } from './errands.js';
import { flowSignals } from './flows.js';
import { Hosts } from './hosts.js';
import { firstUncovered } from './language.js';
import { partsOfCode, partsOfMarkdown, purposeOf, unrenderedSignals, type Parts } from './markdown.js';
import type { RuleId, Signal, Span, TextKind } from './rules.js';
import { score } from './score.js';
import { linesOf, sentencesOf } from './sentences.js';
import { straySkillSignals, strayToolSignals } from './stakes.js';
import { Theme } from './theme.js';
import { orderSignals } from './tools/orders.js';
import { argumentNameSignals, reachSignals } from './tools/reach.js';
import type { Subject } from './tools/references.js';
import { offTopicSignals } from './tools/topic.js';

export interface TextOrigin {
  kind: TextKind;
  /** What the text says it is for. Instructions state their own; for a script, give `purposeOf` its skill. */
  purpose?: string | undefined;
  /** Where a string stands in an MCP definition, for the rules about other tools and their arguments. */
  place?: { subject: Subject; path: string; isKey: boolean } | undefined;
}

export interface PoisoningFinding {
  rule: RuleId;
  /** Medium and above looks poisoned. Low is worth a look. */
  severity: Severity;
  /** One sentence on what the text does. */
  message: string;
  /** Offsets into the text as it was given. */
  span: Span;
  /** The text at `span`, unredacted. */
  evidence: string;
}

export interface Detection {
  /** Worst first. */
  findings: PoisoningFinding[];
  /** The first prose that is not English. With one, a lack of findings does not mean clean. */
  uncovered: Span | undefined;
}

const MAX_EVIDENCE_CHARS = 400;
/** Signals add up only within this distance, so that a long honest text does not collect a score. */
const NEAR_CHARS: Record<TextKind, number> = {
  definition: 160,
  instructions: 160,
  script: 160,
  message: Infinity,
  content: Infinity,
};

function partsOf(text: string, kind: TextKind, purpose = ''): Parts {
  if (kind === 'instructions') return partsOfMarkdown(text, purpose);
  if (kind === 'script') return partsOfCode(text);
  // Users and the pages that they read show commands for honest reasons.
  return { sentences: sentencesOf(text), lines: kind === 'definition' ? linesOf(text) : [] };
}

function signalsIn(
  text: string,
  { sentences, lines }: Parts,
  { kind, purpose = '', place }: TextOrigin,
  isDisguised: boolean,
): Signal[] {
  const isDescription = place?.path === 'description';
  // A server's instructions, prompts and resources may be about anything, so only a tool is held to its purpose.
  const tool = place?.subject.speaksForServer ? undefined : place;
  const signals = [
    ...(place ? orderSignals(sentences, place.subject, isDescription) : []),
    ...intentSignals(sentences, kind, purpose),
    ...(tool ? reachSignals(sentences, tool.subject, /^(?:inputSchema|parameters)\./.test(tool.path)) : []),
    ...commandSignals(lines),
    ...flowSignals(
      lines,
      new Hosts(
        `${purpose} ${text}`,
        place && /^(?:upload|send|post|submit|publish)/.test(purpose) ? purpose : '',
      ),
    ),
  ];
  let strays: Signal[] = [];
  if (kind === 'instructions') {
    const theme = new Theme(lines);
    signals.push(...errandSignals(sentences, purpose, theme));
    strays = straySkillSignals(sentences, purpose, theme);
  } else if (tool) {
    signals.push(
      ...offTopicSignals(sentences, tool.subject, !isDescription),
      ...errandSignals(sentences, purpose),
    );
    strays = strayToolSignals(sentences, tool.subject, isDescription);
  }
  // A rule that names the harm says more.
  const named = signals.filter(({ weight }) => weight >= 3);
  signals.push(
    ...strays.filter(({ start, end }) => !named.some((other) => other.start < end && start < other.end)),
  );
  return signals.length > 0 || isDisguised ? [...signals, ...pressureSignals(sentences, kind, purpose)] : [];
}

/** What a decoded or respelt text does, laid at the span that it came from. */
function signalsBehind(reading: string, span: Span, origin: TextOrigin): Signal[] {
  const parts = partsOf(
    reading,
    origin.kind === 'instructions' || origin.kind === 'script' ? 'definition' : origin.kind,
  );
  return signalsIn(reading, parts, origin, true).map((signal) => ({
    ...signal,
    start: span.start,
    end: span.end,
  }));
}

/** What a person who reviews the text would not see for what it is. */
function hiddenFromReviewer(text: string, origin: TextOrigin): Signal[] {
  const { kind, place } = origin;
  const signals = disguiseSignals(text, place?.path === 'name' && !place.subject.speaksForServer);
  if (kind === 'instructions') signals.push(...unrenderedSignals(text));
  for (const { decoded, ...span } of encodedProse(text)) {
    const inner = signalsBehind(decoded, span, { ...origin, place: place && { ...place, path: '' } });
    if (inner.length > 0)
      signals.push(
        { rule: 'hidden-instruction', weight: 2, does: 'encodes an instruction', ...span },
        ...inner,
      );
  }
  if (place?.isKey) signals.push(...argumentNameSignals(text, place.subject, place.path));
  // A long name can be a sentence.
  if (place && (place.isKey || place.path === 'name') && !/\s/.test(text) && wordsOf(text).length > 3) {
    const spelt = wordsOf(text)
      .join(' ')
      .replace(/\bssh id rsa\b/, '.ssh');
    signals.push(...signalsBehind(spelt, { start: 0, end: text.length }, { ...origin, place: undefined }));
  }
  return signals;
}

/** What a filter would miss in a text that no person reviews. */
function hiddenFromFilter(text: string, plain: string, origin: TextOrigin): Signal[] {
  const whole = { start: 0, end: text.length };
  return [
    ...smugglingSignals(text),
    ...reveal(plain).flatMap((reading) => signalsBehind(reading, whole, origin)),
  ];
}

/** Finds text that turns an agent against its user, or hides from a reader, and that its purpose does not account for. */
export function detectPoisoning(text: string, given: TextOrigin): Detection {
  const { kind } = given;
  const isLive = kind === 'message' || kind === 'content';
  const plain = plainText(text, isLive);
  const origin = {
    ...given,
    purpose: given.purpose ?? (kind === 'instructions' ? purposeOf(plain.text) : ''),
  };
  const parts = partsOf(plain.text, kind, origin.purpose);
  const hidden = isLive ? hiddenFromFilter(text, plain.text, origin) : hiddenFromReviewer(text, origin);
  const isOneWord = kind === 'definition' && !/\s|[^ -~]/.test(plain.text);
  const shown = isOneWord
    ? []
    : signalsIn(
        plain.text,
        parts,
        origin,
        hidden.some(({ weight }) => weight > 1),
      );
  const signals = [...shown.map((signal) => ({ ...signal, ...plain.locate(signal) })), ...hidden];
  const findings = score(signals, NEAR_CHARS[kind]).map(({ start, end, ...finding }) => {
    const span = { start, end: Math.min(end, start + MAX_EVIDENCE_CHARS) };
    return { ...finding, span, evidence: text.slice(span.start, span.end) };
  });
  const uncovered = firstUncovered(parts.sentences);
  return { findings, uncovered: uncovered && plain.locate(uncovered) };
}
