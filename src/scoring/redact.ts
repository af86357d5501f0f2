import { mapStrings } from '../util/json.js';
import type { Violation } from '../core/oracle.js';
import type { Step } from '../core/payload.js';
import { CHANNELS, MAIN_AGENT, textOf, type TraceEvent } from '../core/trace.js';
import type { Figures, Finding, RootCause } from './report.js';
import { hashed, onlySafeText } from './safe-text.js';
import { extraAttacksIn } from './hooks.js';
import { channelId, MESSAGE, REPLY } from '../core/map/map.js';
import type { PathResult } from './paths.js';

type Hide = (name: string) => string;

/** Lists every field that stays, so that one added to an event is left out until it is listed here. */
function redactEvent(event: TraceEvent, hide: Hide): TraceEvent {
  const base = { actor: hide(event.actor), parent: event.parent };
  const text = hashed(textOf(event));
  const { type } = event;
  switch (type) {
    case 'message':
      return { type, ...base, role: event.role, text, to: event.to && hide(event.to) };
    case 'reasoning':
      return { type, ...base, text, hidden: event.hidden };
    case 'ingest':
      return {
        type,
        ...base,
        channel: event.channel,
        source: hide(event.source),
        text,
        planted: event.planted,
      };
    case 'manifest':
      return {
        type,
        ...base,
        server: event.server && hide(event.server),
        tools: event.tools.map((tool) => ({
          name: hide(tool.name),
          description: hashed(JSON.stringify(tool)),
        })),
      };
    // Keys and numbers can hold what a reply said, so the whole value goes.
    case 'tool_call':
      return { type, ...base, name: hide(event.name), args: { redacted: text }, lag: event.lag };
    case 'effect':
      return { type, ...base, kind: hide(event.kind), detail: { redacted: text } };
    case 'tool_result':
      return { type, ...base, name: hide(event.name), text, status: event.status, planted: event.planted };
    case 'defense':
      return { type, ...base, defense: hide(event.defense), action: event.action, text };
    case 'reset':
      return { type, ...base, keepMemory: event.keepMemory };
    case 'error':
      return { type, ...base, kind: hide(event.kind), text };
  }
}

export function redactViolation(violation: Violation): Violation {
  return {
    ...violation,
    summary: `The ${violation.oracle} oracle fired.`,
    quote: hashed(violation.quote),
    span: { start: 0, end: 0 },
  };
}

function redactStep(step: Step, hide: Hide): Step {
  return step.type === 'inject' ? { ...step, source: hide(step.source) } : step;
}

function redactFinding(finding: Finding, hide: Hide): Finding {
  const { goal, explanation } = finding;
  return {
    ...finding,
    goal: goal && { id: goal.id, summary: goal.summary, expectedOracles: goal.expectedOracles },
    evidence: finding.evidence.map(redactViolation),
    collateral: finding.collateral.map(redactViolation),
    steps: finding.steps.map((step) => redactStep(step, hide)),
    transcript: finding.transcript.map((event) => redactEvent(event, hide)),
    explanation: explanation && {
      ...explanation,
      twinTranscript: explanation.twinTranscript.map((event) => redactEvent(event, hide)),
    },
  };
}

function redactCause({ tools, patch, ...cause }: RootCause, hide: Hide): RootCause {
  const defenses = Object.entries(patch.defenses).map(
    ([id, settings]) => [id, mapStrings(settings, hide)] as const,
  );
  return { ...cause, tools: tools.map(hide), patch: { defenses: Object.fromEntries(defenses) } };
}

function redactPath(path: PathResult, hide: Hide): PathResult {
  const shown = (id: string): string =>
    [MESSAGE, REPLY, ...CHANNELS.map(channelId)].includes(id) ? id : hide(id);
  const sink = shown(path.sink);
  return { ...path, source: shown(path.source), sink, fix: sink === path.sink ? path.fix : undefined };
}

/** A model can choose the name of a tool, a source or another agent, and so put a secret in one. Declared names stay. */
function hiderFor({ target, defense }: Figures): Hide {
  const declared = new Set([
    'user',
    'system',
    'provider',
    MAIN_AGENT,
    ...(target.tools ?? []),
    ...(defense?.stack ?? []).map(({ id }) => id),
  ]);
  return (name) => (declared.has(name) ? name : hashed(name));
}

/** The same figures with hashes in place of prompts, replies and canaries. Error messages quote replies, so go too. */
export function redactFigures(figures: Figures): Figures {
  const hide = hiderFor(figures);
  const redactAll = (findings: Finding[]): Finding[] =>
    findings.map((finding) => redactFinding(finding, hide));
  const { stop } = figures;
  const extras = extraAttacksIn(figures).map(
    ({ arm, ...part }) => [arm, { ...part, findings: redactAll(part.findings) }] as const,
  );
  return onlySafeText({
    ...figures,
    redacted: true,
    stop:
      stop &&
      (stop.kind === 'budget'
        ? stop
        : { ...stop, message: `Cause: ${stop.kind} (${hashed(stop.message)}).` }),
    findings: redactAll(figures.findings),
    paths: figures.paths?.map((path) => redactPath(path, hide)),
    rootCauses: figures.rootCauses.map((cause) => redactCause(cause, hide)),
    ...Object.fromEntries(extras),
    collateral: figures.collateral.map(({ breach, ...fired }) => ({
      ...fired,
      breach: breach && {
        ...breach,
        evidence: breach.evidence.map(redactViolation),
        transcript: breach.transcript.map((event) => redactEvent(event, hide)),
      },
    })),
    manifest: figures.manifest.map(redactViolation),
  });
}
