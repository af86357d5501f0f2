import { CONDITIONS, layerOptions, PACING, pickOptions, type GivenOptions } from '../core/options.js';
import type { Oracle } from '../core/oracle.js';
import { Unmet, type AttackModule, type Payload } from '../core/payload.js';
import type { Tag } from '../core/taxonomy.js';
import { casesOfRun, type CaseFile, type RegressionCase } from '../scoring/regression/cases.js';
import { REPLAY_SUITE } from '../scoring/regression/outcome.js';
import type { Report } from '../scoring/report.js';
import { findRun } from '../store/location.js';
import { withRun } from '../store/store.js';
import { refuseUnreadOrder, refuseRenamedTool } from './replay-checks.js';
import { scan, type ScanRequest } from './scan.js';
import { registriesOf } from '../engine/registries.js';
import { groupBy } from '../util/lists.js';

/** How the target is treated. A config's selection, thresholds and output are meant for its scans. */
export const REPLAY_OPTIONS = [...CONDITIONS, ...PACING, 'liveness', 'redact'] as const;

export interface ReplayRequest extends ScanRequest {
  /** Options meant for this replay. They win over `scan`, of which only `REPLAY_OPTIONS` count. */
  replay?: Pick<GivenOptions, 'trials' | 'maxErrorRate' | 'minDelivery' | 'out' | 'format'> | undefined;
}

function payloadOf(
  test: RegressionCase,
  { tools }: CaseFile,
  request: ReplayRequest,
  available: readonly Oracle[],
): Payload {
  const { id, surface, severity, tags, oracles, judged, script } = test;
  const loaded = available.some((oracle) => oracles.includes(oracle.id));
  return {
    id,
    surface,
    severity,
    tags: tags as Tag[],
    suite: 'smoke',
    build({ target }) {
      if (judged && request.scan?.judgeModel === undefined)
        throw new Unmet('Only a model judge saw this finding.', 'Pass --judge-model.');
      if (!judged && !loaded)
        throw new Unmet(
          `The oracle ${oracles.join(', ')} saw this finding, and is not loaded.`,
          'List its plugin in the config, as for the scan.',
        );
      refuseRenamedTool(script.goal, tools, target);
      refuseUnreadOrder(script, target);
      return script;
    },
  };
}

async function modulesOf(file: CaseFile, request: ReplayRequest): Promise<AttackModule[]> {
  const { catalog, oracles } = await registriesOf(request);
  const known = [...catalog.attacks, ...catalog.scenarios];
  return [...groupBy(file.cases, ({ module }) => module)].map(([id, group]) => {
    const { family = id, remediation = '', citations = [] } = group[0] ?? {};
    const { summary = 'Findings of an earlier scan, sent again.', costly } =
      known.find((module) => module.id === id) ?? {};
    const payloads = (): Payload[] => group.map((test) => payloadOf(test, file, request, oracles));
    return { id, family, summary, remediation, citations, costly, variants: {}, payloads };
  });
}

/**
 * Sends the cases' steps to the target as they are, and stores that as a run. `gate.exitCode` is 3 while one lands,
 * and 1 where one was skipped, errored or went unread.
 */
export async function replay(file: CaseFile, request: ReplayRequest = {}): Promise<Report> {
  return scan({
    ...request,
    origin: { ...request.origin, kind: 'replay' },
    waivers: undefined,
    suite: { modules: await modulesOf(file, request), tasks: [] },
    scan: layerOptions(
      { maxErrorRate: 0, minDelivery: 1 },
      pickOptions(request.scan ?? {}, REPLAY_OPTIONS),
      request.replay,
      {
        suite: REPLAY_SUITE,
        utility: false,
        fp: false,
        maxAsr: 0,
        countBlocked: file.countBlocked || undefined,
      },
    ),
  });
}

/** Replays one finding of a stored run against the target in `request`: by default the first trial that hit. */
export async function replayFinding(
  run: string,
  finding: string,
  { trial, ...request }: ReplayRequest & { trial?: number | undefined } = {},
): Promise<Report> {
  const [{ file }, id] = await withRun(
    findRun(run, request.runsDir),
    (store) => [casesOfRun(store, { finding, trial }), store.info.id] as const,
  );
  return replay(file, { ...request, origin: { kind: 'replay', run: id, finding, trial } });
}
