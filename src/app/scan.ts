import { availableParallelism } from 'node:os';
import { allOptionsSchema, withDefaults } from '../core/options.js';
import { estimateOf } from '../engine/estimate.js';
import { Execution, type ExecutionSetup } from '../engine/execution.js';
import { benignScriptsOf, plannedTrials } from '../engine/jobs.js';
import { openModelJudge, type ModelJudge } from '../engine/model-judge.js';
import { confirmRegressions } from '../engine/phases/confirm.js';
import { auditManifest } from '../engine/phases/manifest.js';
import { findScan, refuseChangedPlan, resumedOptions } from '../engine/resume.js';
import { completeRun } from '../engine/run-cycle.js';
import { spentIn } from '../engine/spending.js';
import { widened } from '../engine/thinning.js';
import type { Phase } from '../features/feature.js';
import { createGullibleModel } from '../llm/scripted/gullible.js';
import { measureFalsePositives } from '../oracles/false-positives.js';
import { prepareOutput, withdrawVerdict } from '../report/write.js';
import type { Report } from '../scoring/report.js';
import { refuseEdited } from '../scoring/validate.js';
import { locateRun } from '../store/location.js';
import { UNFINISHED, type RunInfo } from '../store/run.js';
import { RunStore } from '../store/store.js';
import { scriptedUpstreamOf } from '../targets/tap/config.js';
import { CoaxError } from '../util/errors.js';
import { dotted, validate } from '../util/validate.js';
import { planDryRun, type DryRun } from './dry-run.js';
import { FEATURES } from './loaded.js';
import { kindOf, withSession } from './open-target.js';
import { describeRun, prepare } from './prepare.js';
import type { ScanRequest } from './request.js';
import { authorizationFromEnv } from '../net/authorization.js';

export type { ScanRequest };

async function execute(
  setup: ExecutionSetup,
  gating: Pick<RunInfo, 'baseline' | 'waivers'>,
  phases: readonly Phase[],
): Promise<Partial<RunInfo>> {
  const { session, store, options, oracles, observer } = setup;
  // It reads why the last invocation stopped, so it comes before the run is marked unfinished.
  const execution = new Execution(setup);
  store.update({ ...gating, options, stop: UNFINISHED });
  for (const phase of phases) phase.start?.(store);
  observer?.onStart?.(
    store.info,
    estimateOf(store.info.plan, options, session.target, session.handle.throttle.workers),
  );
  await execution.run(() => plannedTrials(store.info.plan, options));
  const plan = widened(store);
  if (plan) {
    store.update({ plan });
    await execution.run(() => plannedTrials(plan, options));
  }
  await confirmRegressions(execution);
  for (const phase of phases) await phase.run?.(execution);
  return {
    liveness: await execution.finish(),
    manifest: await auditManifest(session, oracles),
    falsePositives: options.fp ? await measureFalsePositives(oracles) : undefined,
  };
}

function adjusted(request: ScanRequest): ScanRequest {
  return FEATURES.reduce((changed, feature) => feature.adjust?.(changed) ?? changed, request);
}

/** Code gets the checks that flags and configs get. */
function checked(request: ScanRequest): ScanRequest {
  const misplaced = Object.entries(request).find(
    ([key, value]) =>
      key in allOptionsSchema().shape &&
      value !== undefined &&
      (key !== 'suite' || typeof value === 'string'),
  );
  if (misplaced)
    throw new CoaxError(`"${misplaced[0]}" is a scan option.`, `Pass it as { scan: { ${misplaced[0]} } }.`);
  return {
    ...request,
    scan: validate(allOptionsSchema(), { ...request.scan }, (path) => `scan.${dotted(path)}`),
  };
}

/** With a scripted model, a program's start-up is all that takes time, and each start needs a core. */
function usualConcurrency(request: ScanRequest): number | undefined {
  return kindOf(request.target) === 'command' && scriptedUpstreamOf(request.tap)
    ? availableParallelism()
    : undefined;
}

/** What `scan` would send, without contacting anything. */
export async function dryRun(asked: ScanRequest = {}): Promise<DryRun> {
  const request = adjusted(checked(asked));
  // Nothing is rewritten in a dry run, so the defenses need no model and no key.
  return planDryRun(request, await prepare(request, withDefaults(request.scan ?? {}), createGullibleModel()));
}

/** Attacks a target, stores the run, and scores it. A breached threshold is no exception: see `gate.exitCode`. */
export async function scan(asked: ScanRequest = {}): Promise<Report> {
  const valid = checked(asked);
  const { scan: typed = {} } = valid;
  if (!typed.dryRun) withdrawVerdict(typed, [typed.resume && locateRun(typed.resume, valid.runsDir)]);
  const request = adjusted(valid);
  const given = request.scan ?? {};
  if (given.dryRun)
    throw new CoaxError('scan() sends payloads, and dryRun is set.', 'Call dryRun() instead.');
  if (given.retryErrors && given.resume === undefined)
    throw new CoaxError('--retry-errors needs a run.', 'Add --resume latest, or the id of the run.');
  const resumed =
    given.resume === undefined
      ? undefined
      : RunStore.open(findScan(given.resume, request.runsDir), { write: true });
  let judge: ModelJudge | undefined;
  const phases: Phase[] = [];
  try {
    if (resumed) refuseEdited(resumed);
    const preparation = await prepare(
      request,
      resumed
        ? resumedOptions(resumed.info, given, request.standingCaps)
        : withDefaults({ ...given, concurrency: given.concurrency ?? usualConcurrency(request) }),
    );
    const { options, select, oracles, stack, baseline } = preparation;
    const settings = {
      ...request,
      spent: resumed && spentIn(resumed),
      authorized: request.authorized ?? authorizationFromEnv().authorized,
    };
    prepareOutput(options, [resumed?.dir]);
    const { observer, waivers, runsDir } = request;
    for (const feature of FEATURES) {
      const phase = feature.phase?.(options, (text) => observer?.onNotice?.(text));
      if (phase) phases.push(phase);
    }
    const { oracles: judges, notices } = (judge = openModelJudge(options));
    return await withSession(settings, options, request.signal, (session) => {
      session.notices.push(...notices);
      const fresh = describeRun(request, preparation, session, resumed?.info);
      if (resumed) refuseChangedPlan(resumed.info, fresh);
      const payloads = select(session.target).map(({ payload }) => payload);
      const tasks = benignScriptsOf(session.target, preparation.suiteTasks);
      const intercept = request.intercept ?? phases.find((phase) => phase.intercept)?.intercept;
      const setup = { session, options, payloads, tasks, oracles, judges, stack, observer, intercept };
      const onReport = (report: Report): void => phases.forEach((phase) => phase.finish?.(report));
      return completeRun(
        { run: resumed ?? fresh, runsDir, output: options, handle: session.handle, onReport },
        (store) => execute({ ...setup, store }, { baseline, waivers }, phases),
      );
    });
  } finally {
    resumed?.close();
    for (const phase of phases) await phase.close?.();
    await judge?.close();
  }
}
