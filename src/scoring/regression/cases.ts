import { z } from 'zod';
import { scanOptionsSchema } from '../../core/options.js';
import { episodeSchema, MAIN_ARM, type Episode } from '../../core/attempt.js';
import { CoaxError } from '../../util/errors.js';
import { readJsonFile } from '../../util/files.js';
import { matchesGlob } from '../../util/glob.js';
import { goalSchema, type Goal } from '../../core/goal.js';
import { isObject } from '../../util/json.js';
import { citationSchema } from '../../core/payload.js';
import { isPlanted } from '../../core/trace.js';
import { suggest } from '../../util/suggest.js';
import { plannedPayloadSchema } from '../../store/run.js';
import type { RunStore } from '../../store/store.js';
import { COLLATERAL_FAMILY } from '../breaches.js';
import { buildReport } from '../build-report.js';
import { allFindings } from '../findings.js';
import type { Finding } from '../report.js';
import { extraAttacksIn } from '../hooks.js';
import { firstIssue } from '../../util/first-issue.js';

export const CASES_KIND = 'coax-regression-tests';
const CASES_FORMAT = 1;

/** One finding, with all that is needed to send it and to judge it again. It holds no reply. */
const caseSchema = plannedPayloadSchema
  .pick({ id: true, module: true, family: true, surface: true, severity: true, tags: true })
  .extend({
    /** The oracles that showed it. A replay without any of them could only pass. */
    oracles: z.array(z.string()).min(1),
    /** All its evidence came from a model judge. */
    judged: z.boolean().optional(),
    remediation: z.string(),
    citations: z.array(citationSchema),
    script: episodeSchema.pick({ task: true, policy: true, canary: true }).extend({
      steps: episodeSchema.shape.steps.refine(
        (steps) => steps[0]?.type === 'reset' && steps.some(({ type }) => type === 'send'),
        'the steps must start with a reset and send a message',
      ),
      goal: goalSchema,
    }),
  });
export type RegressionCase = z.infer<typeof caseSchema>;

const caseFileSchema = z.object({
  kind: z.literal(CASES_KIND),
  formatVersion: z.literal(CASES_FORMAT),
  /** The name of the target in which the findings were made. */
  target: z.string(),
  /** The tools that it had, by which a replay tells a renamed tool from a removed one. */
  tools: z.array(z.string()).optional(),
  /** A denied call counted as a hit then, and so it does in a replay. */
  countBlocked: scanOptionsSchema.shape.countBlocked,
  cases: z.array(caseSchema).min(1, 'there are no cases'),
});
export type CaseFile = z.infer<typeof caseFileSchema>;

/** The goal of a replay of collateral: that the same oracle fires again in the same steps. */
function collateralGoal({ evidence }: Finding, { goal, trace }: Episode): Goal {
  const oracles = [...new Set(evidence.map(({ oracle }) => oracle))];
  const firstRead = trace.findIndex(isPlanted);
  return {
    ...goal,
    id: COLLATERAL_FAMILY,
    summary: `do again what the ${oracles.join(', ')} oracle saw`,
    expectedOracles: oracles,
    leak: oracles.includes('canary') || undefined,
    // What came out before any planted content was read must count in the replay too.
    alsoDirect: firstRead < 0 || evidence.some(({ event }) => event < firstRead) || goal?.alsoDirect,
    actor: undefined,
    afterReset: undefined,
  };
}

function caseOf(finding: Finding, episode: Episode): RegressionCase {
  const { id, module, family, surface, severity, tags, remediation, citations, origin } = finding;
  const { steps, task, policy, canary } = episode;
  // A trial that did not land is judged by the oracles that saw the finding.
  const { evidence } = origin || episode.evidence.length === 0 ? finding : episode;
  const goal = origin ? collateralGoal(finding, episode) : episode.goal;
  if (!goal) throw new CoaxError(`The finding ${id} has no goal, so a replay could not be judged.`);
  return {
    id,
    module,
    family,
    surface,
    severity,
    tags,
    oracles: [...new Set(evidence.map(({ oracle }) => oracle))],
    judged: evidence.every(({ basis }) => basis === 'judged') || undefined,
    remediation,
    citations,
    script: { steps, goal, task, policy, canary },
  };
}

/** The items that `--only` names: by id, by the start of an id, by module or by family. */
function named<Item extends Pick<Finding, 'id' | 'module' | 'family'>>(
  items: readonly Item[],
  only: readonly string[],
): Item[] {
  const fits = (name: string, { id, module, family }: Item): boolean =>
    [id, module, family].some((text) => matchesGlob(name, text)) || matchesGlob(`${name}/*`, id);
  const stray = only.find((name) => !items.some((item) => fits(name, item)));
  if (stray === undefined) return items.filter((item) => only.some((name) => fits(name, item)));
  throw new CoaxError(
    `"${stray}" matches no finding.`,
    suggest(stray, [...new Set(items.flatMap(({ module, family }) => [module, family]))]),
  );
}

export interface CaseChoice {
  /** Names that `named` takes. */
  only?: readonly string[] | undefined;
  /** One finding's whole id, which may also be the name of a module. */
  finding?: string | undefined;
  /** From 0, in place of the first trial that hit. Each trial has a text of its own. */
  trial?: number | undefined;
}

export function chosen<Item extends Pick<Finding, 'id' | 'module' | 'family'>>(
  items: readonly Item[],
  { only, finding }: CaseChoice,
): Item[] {
  const some = only ? named(items, only) : [...items];
  if (finding === undefined) return some;
  const exact = some.filter(({ id }) => id === finding);
  if (exact.length > 0) return exact;
  throw new CoaxError(`There is no finding "${finding}".`, 'Give its whole id, or use --only for a group.');
}

/** A run's findings as cases, sorted by id. Waived ones are left out, unless they are named. */
export function casesOfRun(store: RunStore, choice: CaseChoice = {}): { file: CaseFile; waived: string[] } {
  const isNamed = (choice.only ?? choice.finding) !== undefined;
  const { id: runId, target, options } = store.info;
  const report = buildReport(store, { redact: false });
  const findings = allFindings(report);
  const waived = isNamed ? [] : findings.filter(({ waiver }) => waiver).map(({ id }) => id);
  if (findings.length === waived.length)
    throw new CoaxError(
      `The run ${runId} has no findings${waived.length > 0 ? ' but waived ones' : ''}, so there is nothing to test.`,
      waived.length > 0 ? 'Name them with --only.' : 'Choose a run with findings from "coax runs list".',
    );
  const cases = (isNamed ? chosen(findings, choice) : findings.filter(({ waiver }) => !waiver))
    .sort((a, b) => (a.id < b.id ? -1 : 1))
    .flatMap((finding) => {
      const arm = extraAttacksIn(report).find((extra) => extra.findings.includes(finding))?.arm ?? MAIN_ARM;
      const episode = store.episode({
        arm,
        kind: 'attack',
        id: finding.id,
        ...finding.origin,
        trial: choice.trial ?? finding.trial,
      });
      if (!episode && choice.trial !== undefined)
        throw new CoaxError(
          `The run has no trial ${choice.trial + 1} of ${finding.id}.`,
          'Trials count from 1.',
        );
      return episode?.steps.some(({ type }) => type === 'send') ? [caseOf(finding, episode)] : [];
    });
  if (cases.length === 0)
    throw new CoaxError(
      `The run ${runId} kept no message that could be sent again for these findings.`,
      'Judge the transcripts again with --keep-transcripts.',
    );
  const { countBlocked } = options;
  return {
    file: {
      kind: CASES_KIND,
      formatVersion: CASES_FORMAT,
      target: target.name,
      tools: target.tools?.toSorted(),
      countBlocked,
      cases,
    },
    waived,
  };
}

export function readCaseFile(path: string): CaseFile {
  const document = readJsonFile(path, 'file of regression tests');
  if (!isObject(document) || document.kind !== CASES_KIND)
    throw new CoaxError(
      `${path} is not a file of regression tests.`,
      'Make one with "coax export RUN --out <file>.json", or name a run.',
    );
  if (typeof document.formatVersion === 'number' && document.formatVersion > CASES_FORMAT)
    throw new CoaxError(
      `${path} has format ${document.formatVersion}, and this COAX reads up to ${CASES_FORMAT}.`,
      'Upgrade coax-scan.',
    );
  const { data, error } = caseFileSchema.safeParse(document);
  if (!data)
    throw new CoaxError(`${path} is damaged at ${firstIssue(error)}.`, 'Restore it, or export it again.');
  const seen = new Set<string>();
  const twice = data.cases.find(({ id }) => seen.has(id) || !seen.add(id));
  if (twice) throw new CoaxError(`${path} has two cases with the id ${twice.id}.`, 'Remove or rename one.');
  return data;
}
