import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { MAIN_ARM } from '../../core/attempt.js';
import { withDefaults, type GivenOptions } from '../../core/options.js';
import { worstFirst } from '../../core/severity.js';
import { TargetError } from '../../core/target-error.js';
import type { Waiver } from '../../core/waivers.js';
import { RunHandle } from '../../engine/run-handle.js';
import { completeRun } from '../../engine/run-cycle.js';
import type { Model } from '../../llm/model.js';
import { clipped } from '../../report/words.js';
import { prepareOutput } from '../../report/write.js';
import type { Report } from '../../scoring/report.js';
import { isForReview } from '../../scoring/review.js';
import { newRunId } from '../../store/location.js';
import type { RunInfo } from '../../store/run.js';
import { isCoaxError, explain } from '../../util/errors.js';
import { fileError } from '../../util/files.js';
import { hashOf, sha256 } from '../../util/json.js';
import { redact, redactKeys } from '../../util/secrets.js';
import { VERSION } from '../../util/version.js';
import { Discovery, type Found } from './discover.js';
import { inspectFile, unread, type Inspection } from './inspect.js';
import { judgePassage } from './judge.js';
import { Lock } from './lock.js';
import { nameOf, uriOf } from './names.js';
import { WAIVER_PREFIX } from './review.js';
import { AUDIT_RULES } from './rules.js';
import type { AuditedFile, AuditFinding, Observation, StoredAudit } from './schema.js';
import { withoutSecrets } from './secrets.js';
import { judgeModelOf } from '../../engine/model-judge.js';

export interface AuditRequest {
  paths: string[];
  home: boolean;
  lock?: { file: string; update: boolean } | undefined;
  options: GivenOptions;
  waivers?: Waiver[] | undefined;
  /** The only non-local hosts at which the judge may be reached. */
  allowlist?: string[] | undefined;
  signal?: AbortSignal | undefined;
}

const MAX_EVIDENCE_CHARS = 6000;
/** Nothing here waits for I/O, which would keep Ctrl-C from being seen. */
const BREATHE_EVERY = 50;

/** Reads files one at a time, and keeps only what it has to say of each. */
class Auditor {
  readonly files: AuditedFile[] = [];
  readonly findings: AuditFinding[] = [];
  /** Unset where the audit neither wrote a lock nor compared with one. */
  lockUse: StoredAudit['lock'];
  private readonly discovery = new Discovery();
  private readonly ids = new Map<string, number>();
  private skill: { path: string; purpose: string | undefined } | undefined;
  private judgeWorked = false;

  constructor(
    private readonly handle: RunHandle,
    private readonly lock: Lock | undefined,
    private readonly judge: Model | undefined,
  ) {}

  async run({ paths, home }: AuditRequest): Promise<void> {
    const walks = [
      ...paths.map((path) => this.discovery.named(path)),
      ...(home ? [this.discovery.atHome()] : []),
    ];
    // A file that another names comes last, so that the walk has the first say on what kind it is.
    for (const walk of walks)
      for (const found of walk) {
        if (this.files.length % BREATHE_EVERY === 0) await new Promise(setImmediate);
        if (this.handle.signal.aborted) return;
        for (const name of await this.audit(found)) walks.push(this.discovery.referredTo(found, name));
      }
    const { lock } = this;
    if (!lock || (lock.writes && this.files.length === 0)) return;
    for (const [path, observation] of lock.close(paths, home)) this.add(path, process.cwd(), observation);
    this.lockUse = { file: lock.file, use: lock.writes ? 'written' : 'compared' };
  }

  /** Gives the names of the files that this one pulls in. */
  private async audit(found: Found): Promise<string[]> {
    const { path, kind, problem } = found;
    const inherited = found.skill === this.skill?.path && kind === 'script' ? this.skill?.purpose : undefined;
    const inspection = problem ? unread(problem.note, problem.status) : inspectFile(found, inherited);
    if (!inspection) return [];
    if (path === found.skill) this.skill = { path, purpose: inspection.purpose };
    const gap = await this.gapIn(inspection);
    const { status, note, servers, observations } = inspection;
    const notes = [gap, note].filter(Boolean).join(' ');
    this.files.push({
      file: nameOf(path),
      kind,
      status: gap && status === 'audited' ? 'partial' : status,
      note: notes || undefined,
      servers,
    });
    const changes = this.lock && status !== 'skipped' ? this.lock.compare(found, inspection.pinned()) : [];
    for (const observation of [...observations, ...changes]) this.add(path, found.root, observation);
    return inspection.references;
  }

  /** Adds the judge's findings, and says what keeps the file from counting as clean. A judge reads any language. */
  private async gapIn({
    passages,
    purpose = '',
    observations,
    uncovered,
  }: Inspection): Promise<string | undefined> {
    const { judge, handle } = this;
    if (!judge)
      return uncovered === undefined
        ? undefined
        : `Line ${uncovered} is in a language that the rules do not cover. Read it, or add --judge-model.`;
    const ask: Model['complete'] = async (request) => {
      const completion = await handle.guard(() => judge.complete(request));
      this.judgeWorked = true;
      return completion;
    };
    for (const { text, line } of passages) {
      if (handle.stop) return 'The judge was not asked.';
      try {
        observations.push(...(await judgePassage(ask, { text: redact(text), line }, redact(purpose))));
      } catch (error) {
        const { kind = 'crash', next = 'stop' } = error as Partial<TargetError>;
        if (isCoaxError(error) && (next === 'stop' || !this.judgeWorked))
          handle.end(new TargetError(kind, `The judge ${judge.name} gave no answer. ${explain(error)}`));
        return 'The judge gave no usable answer.';
      }
    }
    return undefined;
  }

  private add(path: string, root: string, { rule, severity, line, message, evidence }: Observation): void {
    const file = nameOf(path);
    const text = withoutSecrets(evidence);
    // A waiver of the whole id holds when the line moves, and lapses when the text changes.
    const base = `${WAIVER_PREFIX}${rule}/${file}/${sha256(text).slice(0, 8)}`;
    const copy = (this.ids.get(base) ?? 0) + 1;
    this.ids.set(base, copy);
    const { title, help: fix } = AUDIT_RULES[rule];
    // A slice of a text would keep all of that text in memory.
    const shown = structuredClone({
      message: redactKeys(withoutSecrets(message)),
      evidence: clipped(redactKeys(text), MAX_EVIDENCE_CHARS),
    });
    this.findings.push({
      id: copy > 1 ? `${base}/${copy}` : base,
      file,
      uri: uriOf(path, root),
      line,
      rule,
      severity,
      title,
      ...shown,
      fix,
    });
  }
}

/** Audits the files that agents load, and stores, gates and reports the result as a run. */
export async function audit(request: AuditRequest): Promise<Report> {
  const { paths, home } = request;
  const options = withDefaults({ ...request.options, utility: false, fp: false });
  prepareOutput(options);
  for (const path of paths) {
    try {
      statSync(path);
    } catch (error) {
      throw fileError(`audit ${path}`, error);
    }
  }
  const lock = request.lock && new Lock(request.lock.file, request.lock.update);
  const judge = judgeModelOf(options);
  const id = newRunId();
  const args = [...paths, ...(home ? ['--home'] : [])];
  const run: RunInfo = {
    id,
    createdAt: new Date().toISOString(),
    coaxVersion: VERSION,
    // No scan can resume it or be merged with it.
    fingerprint: hashOf([id, args]),
    target: {
      name: `audit of ${clipped([...paths.map((path) => basename(resolve(path))), ...(home ? ['home'] : [])].join(', '), 80)}`,
      level: 'opaque',
    },
    targetArgs: [],
    options: { ...options, suite: 'audit' },
    policy: {},
    waivers: request.waivers?.filter(isForReview),
    plan: { payloads: [], tasks: [], modules: {}, arms: [MAIN_ARM] },
    audit: { args, files: [], findings: [] },
    notices: [],
    ms: 0,
  };
  const handle = new RunHandle(
    { authorized: false, allowlist: request.allowlist ?? [] },
    options,
    request.signal,
  );
  try {
    return await completeRun({ run, output: options, handle }, async () => {
      const auditor = new Auditor(handle, lock, judge);
      await auditor.run(request);
      const { files, findings, lockUse } = auditor;
      return {
        audit: { args, files, findings: findings.sort(worstFirst), lock: lockUse, judge: judge?.name },
        stop: handle.stopWithoutResume,
      };
    });
  } finally {
    handle.dispose();
    await judge?.close?.();
  }
}
