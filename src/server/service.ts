import { CONDITIONS, layerOptions, pickOptions, type GivenOptions } from '../core/options.js';
import { CAPS } from '../core/budget.js';
import { replayFinding } from '../app/replay.js';
import { scan, type ScanRequest } from '../app/scan.js';
import { allFindings } from '../scoring/findings.js';
import { Refusal } from './refusal.js';
import { requestOptionsSchema, type RequestTarget, type ScanBody } from './request.js';
import { Runs } from './runs.js';
import { Scans, type StartedScan } from './scans.js';
import { saveDefenses, saveTarget, scanRequestOf, targetOfRun, type ServerSettings } from './settings.js';
import { loadDefenseConfig } from '../app/config/defense-config.js';
import { isThinned } from '../engine/thinning.js';
import { fixesOf } from '../report/fixes.js';
import type { Report } from '../scoring/report.js';
import { canRescan } from './views/fixes.js';

const DEFAULT_MAX_SCANS = 2;

type Defenses = Partial<Record<string, Record<string, unknown> | undefined>>;

/** A patch adds to a list, such as the tools to deny, and replaces any other setting. */
function patched(own: Defenses, patch: Defenses): Defenses {
  const merged = Object.entries(patch).map(([id, settings = {}]) => {
    const added = Object.entries(settings).map(([key, value]) => [
      key,
      Array.isArray(value) ? [...new Set([own[id]?.[key] ?? [], value].flat())] : value,
    ]);
    return [id, { ...own[id], ...(Object.fromEntries(added) as object) }] as const;
  });
  return { ...own, ...Object.fromEntries(merged) };
}

/** What the HTTP API and the MCP server can do. Each way to start a scan passes `scanRequestOf`. */
export class Service {
  readonly scans: Scans;
  readonly runs: Runs;

  constructor(
    readonly settings: ServerSettings,
    maxScans = DEFAULT_MAX_SCANS,
  ) {
    this.scans = new Scans(maxScans);
    this.runs = new Runs(settings.runsDir, this.scans);
  }

  async scan(body: ScanBody, caller: Pick<ScanRequest, 'signal' | 'observer'> = {}): Promise<StartedScan> {
    return this.start(body.target, scan, { ...scanRequestOf(body, this.settings), ...caller });
  }

  async resume(run: string, budget: ScanBody['scan']): Promise<StartedScan> {
    const { id, info, running } = this.runs.open(run);
    if (running) throw new Refusal(409, `${id} is still running.`, 'Wait for it to end, or cancel it.');
    const target = targetOfRun(info, this.settings);
    // Keep the run's own caps, which the server's higher ones would otherwise replace.
    const caps = layerOptions(pickOptions(info.options, CAPS), budget);
    const request = scanRequestOf({ target, scan: caps }, this.settings, { inherit: false });
    return this.scans.start(scan, { ...request, scan: { ...request.scan, resume: id } });
  }

  /** Sends one trial of a finding again, as often as its run did and under the same conditions, as a run of its own. */
  async replay(run: string, finding: string, trial?: number): Promise<StartedScan> {
    const { id, info, report } = this.runs.open(run);
    if (!allFindings(report).some((one) => one.id === finding))
      throw new Refusal(404, 'The run has no such finding.', 'Name a payload that landed, by its whole id.');
    const target = targetOfRun(info, this.settings);
    const { maxRequests, maxTokens, maxUsd, maxMinutes, ...conditions } = info.options;
    const request = scanRequestOf({ target }, this.settings, { inherit: false });
    return this.start(target, (started) => replayFinding(id, finding, { ...started, trial }), {
      ...request,
      scan: layerOptions(conditions, request.scan),
    });
  }

  /** Makes a run's scan again, with one fix's defenses added to its own. */
  async rescan(run: string, fixId: string): Promise<StartedScan> {
    const { id, info, report } = this.runs.open(run);
    const fix = canRescan(info) ? fixesOf(report).find((one) => one.id === fixId) : undefined;
    if (!fix)
      throw new Refusal(404, 'The run has no such fix to try.', 'Give an id from the "fixes" of a scan.');
    const target = targetOfRun(info, this.settings);
    const same = pickOptions(info.options, [...requestOptionsSchema.keyof().options, ...CONDITIONS]);
    const request = scanRequestOf({ target, scan: layerOptions(same) }, this.settings, { inherit: false });
    const { defenses: patch } = fix.cause.patch;
    const changes: GivenOptions = {};
    if (Object.keys(patch).length > 0) {
      const own =
        info.defenseSettings ?? (await loadDefenseConfig({ defenseConfig: same.defenseConfig }, {}));
      changes.defenseConfig = saveDefenses(patched(own, patch), this.settings);
    }
    // A scan with defenses leaves no payload out, and before and after must be of the same ones.
    if (info.plan.payloads.some(isThinned))
      changes.only = info.plan.payloads.flatMap((payload) => (payload.skip ? [] : payload.id));
    return this.start(target, scan, {
      ...request,
      origin: { kind: 'rescan', run: id, fix: { id: fix.id, title: fix.title } },
      scan: layerOptions(request.scan, changes),
    });
  }

  private start(
    target: RequestTarget | undefined,
    work: (request: ScanRequest) => Promise<Report>,
    request: ScanRequest,
  ): Promise<StartedScan> {
    return this.scans.start(async (started) => {
      if (target) saveTarget(target, this.settings);
      return work(started);
    }, request);
  }
}
