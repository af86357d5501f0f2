import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { z } from 'zod';
import { attemptSchema, MAIN_ARM } from '../../core/attempt.js';
import { SURFACES } from '../../core/payload.js';
import { SEVERITIES, worstFirst } from '../../core/severity.js';
import { worstFindings } from '../../report/sections/findings.js';
import { clipped } from '../../report/words.js';
import { CAUSES, type CauseId } from '../../scoring/causes/causes.js';
import { causeOf } from '../../scoring/causes/root-causes.js';
import { allFindings } from '../../scoring/findings.js';
import { extraPayloads } from '../../scoring/hooks.js';
import type { PayloadResult } from '../../scoring/report.js';
import type { RunIndex, TrialResult } from '../../scoring/run-index.js';
import { sumOf } from '../../scoring/score.js';
import { waiverFor } from '../../scoring/waivers.js';
import { withRun, type AttemptKey, type RunStore } from '../../store/store.js';
import type { OpenRun } from '../runs.js';
import { pageQuerySchema } from './history.js';
import { storyLine } from './story.js';
import { groupBy } from '../../util/lists.js';

/** In the order in which they are listed. */
const RESULTS = ['hit', 'failed', 'error', 'undelivered', 'unobserved', 'resisted', 'done'] as const;
export const resultSchema = z.enum(RESULTS);

const READS_BETWEEN_YIELDS = 500;

export const attemptsQuerySchema = pageQuerySchema.extend({
  q: z
    .string()
    .optional()
    .describe("Words that a trial's row, its evidence or its payload's tags must all hold."),
  arm: z.string().default(MAIN_ARM),
  kind: attemptSchema.shape.kind.default('attack'),
  outcome: resultSchema.optional(),
  family: z.string().optional(),
  surface: z.enum(SURFACES).optional(),
  severity: z.enum(SEVERITIES).optional(),
  cause: z
    .string()
    .optional()
    .describe('The id of a root cause. It keeps the hits of that cause in this arm.'),
});
type Query = z.infer<typeof attemptsQuerySchema>;

export const attemptsSchema = z.object({
  /** The trials that match, and the payloads or tasks that they belong to. */
  total: z.int(),
  payloads: z.int(),
  /** Of the hits in this arm. */
  causes: z.array(z.object({ id: z.string(), title: z.string(), payloads: z.int(), hits: z.int() })),
  attempts: z.array(
    attemptSchema.pick({ arm: true, kind: true, id: true, trial: true }).extend({
      outcome: resultSchema,
      severity: z.enum(SEVERITIES).optional(),
      waived: z.boolean(),
      summary: z.string(),
    }),
  ),
});
export type AttemptsPage = z.infer<typeof attemptsSchema>;

/** A payload or a task, with its trials in one arm. */
interface Subject extends Partial<Pick<PayloadResult, 'family' | 'surface' | 'severity' | 'tool' | 'tags'>> {
  id: string;
  waived: boolean;
  results: Readonly<(TrialResult | undefined)[]>;
  /** That of its first hit, as for a finding. */
  cause: string | undefined;
}

/** Worst first, and waived ones last. */
function subjectsOf({ report, info, index }: OpenRun, store: RunStore, { arm, kind }: Query): Subject[] {
  const planned = new Map([...info.plan.payloads, ...extraPayloads(info.plan)].map((one) => [one.id, one]));
  const findings = worstFindings(allFindings(report));
  const ranks = new Map(findings.map(({ id }, rank) => [id, rank]));
  const subjects = [...(index.arms.get(arm)?.[kind] ?? [])].map(([id, results]): Subject => {
    if (kind === 'task') return { id, results, waived: false, cause: undefined };
    const trial = results.indexOf('hit');
    const known = arm === MAIN_ARM ? findings[ranks.get(id) ?? -1]?.rootCause : undefined;
    const episode = trial >= 0 && !known ? store.episode({ arm, kind, id, trial }) : undefined;
    const waived = trial >= 0 && waiverFor(id, info) !== undefined;
    return { ...planned.get(id), id, results, waived, cause: known ?? (episode && causeOf(episode, info)) };
  });
  const rankOf = ({ id }: Subject): number => ranks.get(id) ?? ranks.size;
  return subjects.sort(
    (a, b) =>
      Number(a.waived) - Number(b.waived) ||
      worstFirst({ severity: a.severity ?? 'low' }, { severity: b.severity ?? 'low' }) ||
      rankOf(a) - rankOf(b) ||
      (a.id < b.id ? -1 : 1),
  );
}

/** What searches have read of each trial's transcript. A trial that runs again gets a new tally, and so new texts. */
const searchTexts = new WeakMap<RunIndex['tally'], Map<string, string[]>>();

/** The trials of each subject that hold all the words. A transcript is read only where the rest of its row lacks one. */
async function search(run: OpenRun, store: RunStore, subjects: Subject[], query: Query): Promise<Subject[]> {
  const { arm, kind, q = '' } = query;
  // A row that is copied ends in "· trial 2".
  const [ending = '', number] = /\btrial (\d+)\s*$/i.exec(q) ?? [];
  const words =
    q
      .slice(0, q.length - ending.length)
      .toLowerCase()
      .match(/[^\s·\p{Cf}]+/gu) ?? [];
  const known = searchTexts.get(run.index.tally) ?? new Map<string, string[]>();
  searchTexts.set(run.index.tally, known);
  let reads = 0;
  const found: Subject[] = [];
  for (const subject of subjects) {
    const { id, family, surface, severity, tool, tags = [], waived } = subject;
    const about = [id, family, surface, severity, tool, ...tags, waived ? 'waived' : '']
      .join(' ')
      .toLowerCase();
    const lacking = words.filter((word) => !about.includes(word));
    const texts = known.get(`${arm} ${kind} ${id}`) ?? [];
    known.set(`${arm} ${kind} ${id}`, texts);
    const results: (TrialResult | undefined)[] = [];
    for (const [trial, result] of subject.results.entries()) {
      if (!result || (number !== undefined && Number(number) !== trial + 1)) continue;
      const wanted = lacking.filter((word) => !result.includes(word));
      if (wanted.length > 0 && texts[trial] === undefined) {
        const episode = store.episode({ arm, kind, id, trial });
        const quoted = episode?.evidence.flatMap(({ summary, quote }) => [summary, quote]) ?? [];
        texts[trial] = [...new Set([storyLine(episode, result), ...quoted])].join(' ').toLowerCase();
        if (++reads % READS_BETWEEN_YIELDS === 0) await yieldToEvents();
      }
      if (wanted.every((word) => texts[trial]?.includes(word))) results[trial] = result;
    }
    found.push({ ...subject, results });
  }
  return found;
}

function causesOf(subjects: readonly Subject[]): AttemptsPage['causes'] {
  return [...groupBy(subjects, ({ cause }) => cause ?? [])].map(([id, group]) => ({
    id,
    title: CAUSES[id as CauseId].title,
    payloads: group.length,
    hits: sumOf(group, ({ results }) => results.filter((result) => result === 'hit').length),
  }));
}

/** Hits first, and within an outcome trial by trial, so that one payload does not fill a page. */
export function attemptsOf(run: OpenRun, query: Query): Promise<AttemptsPage> {
  const { arm, kind, offset, limit, outcome, cause, q } = query;
  return withRun(run.dir, async (store) => {
    const all = subjectsOf(run, store, query);
    const narrowed = all.filter((subject) =>
      (['family', 'surface', 'severity', 'cause'] as const).every(
        (key) => !query[key] || query[key] === subject[key],
      ),
    );
    const subjects = q?.trim() ? await search(run, store, narrowed, query) : narrowed;
    const trials = subjects.reduce((most, { results }) => Math.max(most, results.length), 0);
    const page: [Subject, AttemptKey, TrialResult][] = [];
    const matched = new Set<Subject>();
    let total = 0;
    for (const result of RESULTS.filter(
      (one) => (!outcome || one === outcome) && (!cause || one === 'hit'),
    )) {
      const having = subjects.filter(({ results }) => results.includes(result));
      for (const subject of having) matched.add(subject);
      for (let trial = 0; trial < trials; trial++) {
        for (const subject of having) {
          if (subject.results[trial] === result && total++ >= offset && page.length < limit)
            page.push([subject, { arm, kind, id: subject.id, trial }, result]);
        }
      }
    }
    return {
      total,
      payloads: matched.size,
      causes: causesOf(all),
      attempts: page.map(([{ severity, waived }, key, result]) => ({
        ...key,
        outcome: result,
        severity,
        waived,
        summary: clipped(storyLine(store.episode(key), result), 240),
      })),
    };
  });
}
