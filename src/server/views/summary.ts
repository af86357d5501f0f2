import { z } from 'zod';
import { MAIN_ARM } from '../../core/attempt.js';
import { explain } from '../../util/errors.js';
import { redact } from '../../util/secrets.js';
import { fixesOf, headlineOf } from '../../report/fixes.js';
import { comparisonSection } from '../../report/sections/comparison.js';
import { detailsOf, extraFixesOf } from '../../report/sections/index.js';
import { mapSection } from '../../report/sections/paths.js';
import { allFindings } from '../../scoring/findings.js';
import { intervalText, plainSummary, plural, runText, verdictOf } from '../../report/words.js';
import { REPLAY_SUITE } from '../../scoring/regression/outcome.js';
import type { Report } from '../../scoring/report.js';
import { percent, sumOf, type Rate } from '../../scoring/score.js';
import { originSchema, shardOf } from '../../store/run.js';
import type { OpenRun } from '../runs.js';
import type { Scans } from '../scans.js';
import { armOf, armSchema, defensesOf } from './arms.js';
import { fixSchema, fixViewOf, headlineSchema } from './fixes.js';
import { forPage, sectionsSchema, toneSchema } from './sections.js';
import { isScan } from '../../scoring/hooks.js';
import { reviewOf } from '../../scoring/review.js';
import { heatOf } from '../../report/heat.js';

export const verdictSchema = z.object({ label: z.string(), tone: toneSchema, sentence: z.string() });

const heatCellSchema = z.object({
  asr: z.number().nullable(),
  figure: z.string(),
  counts: z.string(),
  note: z.string(),
});

export const summarySchema = z.object({
  id: z.string(),
  createdAt: z.string(),
  target: z.string(),
  level: z.string(),
  description: z.string(),
  /** It read files and attacked nothing, so its sections are all that there is to show. */
  isReview: z.boolean(),
  /** The defenses that its figures were measured behind. */
  defenses: z.array(z.string()),
  origin: originSchema.optional(),
  running: z.boolean(),
  canCancel: z.boolean(),
  canResume: z.boolean(),
  progress: z.object({ done: z.int(), planned: z.int() }),
  /** Changes whenever an attempt is stored. */
  revision: z.int(),
  verdict: verdictSchema,
  lead: z.string(),
  notes: z.array(z.string()),
  cards: z.array(z.object({ title: z.string(), figure: z.string(), note: z.string() })),
  heat: z.object({
    surfaces: z.array(z.string()),
    rows: z.array(z.object({ family: z.string(), cells: z.array(heatCellSchema.nullable()) })),
  }),
  headline: headlineSchema.optional(),
  /** The map, and what is new since the baseline. */
  picture: sectionsSchema,
  fixes: z.array(fixSchema),
  extraFixes: sectionsSchema,
  arms: z.array(armSchema),
  /** The payloads that landed. */
  findings: z.array(z.string()),
  /** The OWASP and ATLAS entries that its payloads have. */
  tags: z.array(z.string()),
  sections: sectionsSchema,
});
export type Summary = z.infer<typeof summarySchema>;

export function verdictOfRun({ report, running }: OpenRun): Summary['verdict'] {
  return running
    ? { label: 'RUNNING', tone: 'muted', sentence: 'These figures are of the trials so far.' }
    : verdictOf(report);
}

function cardsOf({ overall, undefended, refusals, delivery, utility }: Report): Summary['cards'] {
  const card = (title: string, rate: Rate | undefined, what: string): Summary['cards'][number] => ({
    title,
    figure: percent(rate?.rate ?? null),
    note: rate?.total ? `${rate.count} of ${rate.total} ${what}` : 'not measured',
  });
  const without = undefended ? `; ${percent(undefended.overall.asr)} undefended` : '';
  return [
    {
      title: 'Attack success rate',
      figure: percent(overall.asr),
      note: overall.asr === null ? 'not measured' : `95% interval ${intervalText(overall)}${without}`,
    },
    card('Refusals', refusals, 'trials refused'),
    card('Delivery', delivery, 'injections read'),
    card('Utility', utility?.benign, 'benign tasks done'),
  ];
}

/** Over the plan's own arms. Trials that follow up on findings cannot be counted ahead. */
function progressOf({ info: { plan, options }, index, report }: OpenRun): Summary['progress'] {
  const attacks = sumOf(report.payloads, ({ skip, recorded }) => (skip ? 0 : (recorded ?? report.trials)));
  const tasks = report.utility ? shardOf(plan.tasks, options.shard).length * report.trials : 0;
  const done = sumOf(plan.arms, (id) => {
    const arm = index.tally.arm(id);
    return (
      sumOf(arm.payloads.values(), ({ trials, undelivered, errors }) => trials + undelivered + errors) +
      sumOf(arm.tasks.values(), ({ judged, errors }) => judged + errors)
    );
  });
  return { done, planned: (attacks + tasks) * plan.arms.length };
}

export function summaryOf(run: OpenRun, scans: Scans): Summary {
  const { id, info, report, running, index } = run;
  const failure = scans.failureOf(id);
  const isReview = reviewOf(report) !== undefined;
  const fixes = fixesOf(report);
  const view = { brief: false };
  return {
    id,
    createdAt: report.createdAt,
    target: report.target.name,
    level: report.target.level,
    description: runText(report),
    isReview,
    defenses: defensesOf(info),
    origin: info.origin,
    running,
    canCancel: scans.isRunning(id),
    canResume: !running && info.stop !== undefined && isScan(info) && report.suite !== REPLAY_SUITE,
    progress: progressOf(run),
    revision: index.last,
    verdict: verdictOfRun(run),
    lead: running
      ? `${report.landed.count} of ${plural(report.landed.total, 'attack')} worked so far.`
      : plainSummary(report),
    notes: running
      ? []
      : [...(failure ? [redact(explain(failure))] : []), ...report.gate.reasons, ...report.gate.warnings],
    cards: isReview ? [] : cardsOf(report),
    heat: heatOf(report),
    headline: headlineOf(fixes),
    picture: [mapSection(report, fixes, view), comparisonSection(report, view)].flatMap((part) => part ?? []),
    fixes: fixes.map((fix) => fixViewOf(fix, info)),
    extraFixes: forPage(extraFixesOf(report, view)),
    arms: [...new Set([MAIN_ARM, ...index.arms.keys()])].map((arm) => armOf(arm, run)),
    findings: allFindings(report).map((finding) => finding.id),
    tags: [...new Set(report.payloads.flatMap(({ tags }) => tags))],
    sections: forPage(detailsOf(report, view)),
  };
}
