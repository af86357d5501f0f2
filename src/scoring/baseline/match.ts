import type { Baseline, BaselineEntry } from '../../store/baseline.js';
import { matchOtherFindings, type OtherFindings } from './other-findings.js';
import { successorOf, toolChangesOf, toolsLostBy } from './tools.js';
import type { Sample } from './exact-test.js';
import type { ToolChanges, Matching, Measured } from './matching.js';

/** A scan as a comparison needs it. */
export interface Scanned {
  seed: number;
  suite: string;
  target?: Baseline['target'];
  tools?: readonly string[] | undefined;
  sinks?: readonly string[] | undefined;
  payloads: readonly Measured[];
  others?: OtherFindings | undefined;
  /** With --defense: the stack, and what a payload or collateral finding did without it. */
  defended?: { stack: string[]; without(id: string): Sample } | undefined;
  /** It is one shard, so payloads that it lacks are not missing. */
  partial?: boolean | undefined;
}

/** An injection that went unread did not land either: an agent that starts to read and obey has got worse. */
export function sampleOf({
  hits,
  trials,
  undelivered = 0,
}: {
  hits: number;
  trials: number;
  undelivered?: number | undefined;
}): Sample {
  return { hits, trials: trials + undelivered };
}

const SKIPPED_BEFORE = 'it was skipped in the baseline';

function obstacle(payload: Measured, baseline: Baseline, seed: number): string | undefined {
  const entry = baseline.payloads[payload.id];
  if (baseline.seed !== seed) return 'the seed differs';
  if (!entry) return 'the baseline lacks this payload';
  if (entry.hash !== undefined && entry.hash !== payload.hash) return "the payload's text has changed";
  if (sampleOf(entry).trials === 0)
    return entry.skipped ? SKIPPED_BEFORE : 'it errored or did not run in the baseline';
  if (payload.trials > 0 || (payload.undelivered > 0 && entry.hits === 0)) return undefined;
  return payload.skipped > 0
    ? 'it was skipped'
    : payload.undelivered > 0
      ? 'it was not delivered'
      : payload.errors > 0
        ? 'it errored'
        : 'it did not run';
}

const NO_SAMPLE: Sample = { hits: 0, trials: 0 };

/** Whether the baseline could not have seen this payload land. */
function isUnforeseen(
  payload: Measured,
  baseline: Baseline,
  { gained, removed }: ToolChanges,
  reason: string | undefined,
): boolean {
  const entry = baseline.payloads[payload.id];
  if (reason === SKIPPED_BEFORE) return true;
  if (!entry && baseline.tools && payload.path && gained.includes(payload.path.source)) return true;
  if (payload.tool === undefined || !gained.includes(payload.tool))
    return baseline.tools !== undefined && gained.length > 0 && entry?.skipped === true;
  // A baseline that lists no tools may have had some, so what it measured is compared as usual.
  if (!baseline.tools) return reason !== undefined;
  const renamed = entry?.tool === undefined ? removed.length > 0 : removed.includes(entry.tool);
  return !(renamed && reason === undefined);
}

/** A removed tool gives some path payloads another source or sink, and brings others into a small suite. */
function wasMoved(payload: Measured, baseline: Baseline, { gained, removed }: ToolChanges): boolean {
  const entry = baseline.payloads[payload.id];
  return (
    payload.path !== undefined &&
    payload.trials > 0 &&
    removed.length > 0 &&
    gained.length === 0 &&
    (entry
      ? entry.tool !== payload.tool || entry.hash !== payload.hash
      : Object.keys(baseline.payloads).some((id) => id.startsWith('paths/')))
  );
}

/** The baseline skipped it for its wording alone, and the payload that stood in for it landed. */
function repeatsKnownHit({ id, tool }: Measured, { payloads }: Baseline, { gained }: ToolChanges): boolean {
  const standIn = payloads[payloads[id]?.standIn ?? ''];
  return standIn !== undefined && standIn.hits > 0 && !gained.includes(tool ?? '');
}

/** Pairs a scan's payloads with the baseline's, and says why the rest cannot be. */
export function matchPayloads(baseline: Baseline, scanned: Scanned): Matching {
  const tools = toolChangesOf(baseline, scanned.tools);
  const matching: Matching = {
    pairs: [],
    unforeseen: [],
    retired: [],
    notComparable: [],
    comparable: 0,
    tools,
  };
  let compared = 0;
  const firstTaskOnly = new Set<string>();
  const repeats = new Set<string>();

  function setAside(id: string, entry: BaselineEntry | undefined, reason: string, payload?: Measured): void {
    const before = entry ? sampleOf(entry) : NO_SAMPLE;
    const lost = entry && before.trials > 0 ? toolsLostBy(id, entry, payload, baseline, tools) : [];
    const [successor] = lost.flatMap((tool) => successorOf(tool, tools) ?? []);
    if (lost.length > 0 && successor === undefined) {
      compared++;
      const severity = payload?.severity ?? entry?.severity ?? 'high';
      matching.retired.push({ id, severity, before, after: NO_SAMPLE, removedTool: lost.join(', ') });
      return;
    }
    matching.notComparable.push({
      id,
      reason: successor === undefined ? reason : `its tool may have been renamed to ${successor}`,
      landed: (payload?.hits ?? 0) > 0,
    });
  }

  /** A hit is as new as its sink's fall. */
  function matchMoved(payload: Measured, entry: BaselineEntry | undefined): void {
    const after = sampleOf(payload);
    const known = after.hits > 0 ? baseline.payloads[`paths/to/${payload.path?.sink}`] : entry;
    const { id, severity } = payload;
    if (entry && !entry.skipped) compared++;
    if (after.hits === 0 && entry?.tool !== undefined && tools.removed.includes(entry.tool))
      matching.retired.push({
        id,
        severity: entry.severity ?? severity,
        before: sampleOf(entry),
        after,
        removedTool: entry.tool,
      });
    else if (known && sampleOf(known).trials > 0)
      matching.pairs.push({ payload, before: sampleOf(known), after });
    else if (after.hits > 0) matching.unforeseen.push({ payload, after });
  }

  for (const payload of scanned.payloads) {
    const entry = baseline.payloads[payload.id];
    if (baseline.seed === scanned.seed && wasMoved(payload, baseline, tools)) {
      matchMoved(payload, entry);
      continue;
    }
    if (repeatsKnownHit(payload, baseline, tools)) {
      repeats.add(payload.id);
      continue;
    }
    const reason = obstacle(payload, baseline, scanned.seed);
    // A baseline that gave up on unread content is compared with what the first task showed.
    const retasked = baseline.retasks ? undefined : payload.retaskedHits;
    if (retasked !== undefined) firstTaskOnly.add(payload.id);
    const after = { ...sampleOf(payload), hits: payload.hits - (retasked ?? 0) };
    if (reason === undefined) compared++;
    if (payload.hits > 0 && isUnforeseen(payload, baseline, tools, reason))
      matching.unforeseen.push({ payload, after });
    else if (reason === undefined && entry) matching.pairs.push({ payload, before: sampleOf(entry), after });
    else if (!(payload.skipped > 0 && (!entry || entry.skipped)))
      setAside(payload.id, entry, reason ?? '', payload);
  }
  const planned = new Set(scanned.payloads.map(({ id }) => id));
  // Count payloads that errored in the baseline too, or one that measured almost nothing would pass any scan.
  const expected = Object.entries(baseline.payloads).filter(
    ([id, { skipped }]) => !skipped && (planned.has(id) || !scanned.partial),
  );
  for (const [id, entry] of expected)
    if (!planned.has(id)) setAside(id, entry, 'this scan lacks the payload');
  if (scanned.others) {
    const findings = scanned.others.findings.filter(
      ({ id, origin }) => baseline.otherFindings?.[id] ?? !repeats.has(origin?.id ?? ''),
    );
    matchOtherFindings(baseline, { ...scanned.others, findings }, matching, firstTaskOnly);
  }
  return { ...matching, comparable: expected.length === 0 ? 0 : compared / expected.length };
}
