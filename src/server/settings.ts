import { dirname, join, resolve } from 'node:path';
import { flagOf, layerOptions, type GivenOptions } from '../core/options.js';
import type { Config, TargetConfig } from '../app/config/schema.js';
import { readJsonFile } from '../util/files.js';
import { hashOf } from '../util/json.js';
import { replaceFile } from '../util/output.js';
import { redact } from '../util/secrets.js';
import { isLocal, parseEndpoint } from '../net/authorization.js';
import { lastingOptions } from '../engine/resume.js';
import type { ScanRequest } from '../app/scan.js';
import { makeRunDir } from '../store/location.js';
import type { RunInfo } from '../store/run.js';
import { Refusal } from './refusal.js';
import {
  budgetSchema,
  checkEndpoint,
  readInput,
  scanBodySchema,
  type RequestTarget,
  type ScanBody,
} from './request.js';
import { isScan } from '../scoring/hooks.js';
import { NO_DEFENSE } from '../app/config/defense-config.js';
import { escapeVariables, unescapeVariables } from '../app/config/load.js';

/** What the person who started the server has set up and granted. */
export interface ServerSettings extends Config {
  runsDir: string;
  /** The file that it was read from. */
  configFile?: string | undefined;
  /** The command-line arguments that named its target. */
  targetArgs?: readonly string[] | undefined;
}

const TARGETS_FOLDER = 'targets';
export const LIMITS = budgetSchema.keyof().options;
export const CONSENTS = ['allowSideEffects', 'allowCostly'] as const;

function fileFor(content: object, { runsDir }: ServerSettings): string {
  return join(runsDir, TARGETS_FOLDER, `${hashOf(content).slice(0, 16)}.json`);
}

/** Keeps a request's target as a config, so that its run can be resumed and its findings sent again. */
export function saveTarget(target: RequestTarget, settings: ServerSettings): void {
  const config = {
    target,
    defenses: settings.defenses,
    plugins: settings.plugins?.map((path) => resolve(path)),
  };
  makeRunDir(TARGETS_FOLDER, settings.runsDir);
  replaceFile(fileFor(target, settings), `${JSON.stringify(escapeVariables(config), null, 2)}\n`);
}

/** Keeps a rescan's defenses as a file for --defense-config, which its run's commands then name. */
export function saveDefenses(defenses: object, settings: ServerSettings): string {
  const file = fileFor({ defenses }, settings);
  makeRunDir(TARGETS_FOLDER, settings.runsDir);
  replaceFile(file, `${JSON.stringify({ defenses }, null, 2)}\n`);
  return file;
}

/** A request may lower a cap of the config, and never raise it. */
function capped(asked: GivenOptions, granted: GivenOptions): GivenOptions {
  const caps = LIMITS.flatMap((key) => {
    const cap = granted[key];
    return cap === undefined ? [] : [[key, Math.min(cap, asked[key] ?? cap)] as const];
  });
  return { ...asked, ...Object.fromEntries(caps) };
}

/**
 * With `inherit`, the config's own scan options lie under the request's.
 * Its caps hold either way, and for any model on another machine.
 */
export function scanRequestOf(
  { target, scan = {}, unset = [] }: ScanBody,
  settings: ServerSettings,
  { inherit = true } = {},
): ScanRequest {
  const { runsDir, defenses, plugins, allowlist = [], authorized = false, scan: own = {} } = settings;
  if (!target) {
    const { dryRun, shard, ...lasting } = lastingOptions(own);
    for (const key of unset) delete lasting[key];
    // The run's commands read the config too, so they have to turn its defenses off by name.
    if (own.defense && !lasting.defense) lasting.defense = [NO_DEFENSE];
    return { ...settings, authorized, scan: layerOptions(inherit ? lasting : {}, capped(scan, own)) };
  }
  checkEndpoint(target, settings);
  const remote = target.baseUrl !== undefined && !isLocal(parseEndpoint(target.baseUrl));
  return {
    // An empty key takes the place of the one in the environment.
    target: { ...target, apiKey: '' } as unknown as TargetConfig,
    targetArgs: ['--config', fileFor(target, settings)],
    authorized: authorized && allowlist.length > 0,
    allowlist,
    defenses,
    plugins,
    runsDir,
    scan: layerOptions(inherit ? { allowCostly: own.allowCostly } : {}, remote ? capped(scan, own) : scan),
  };
}

function named(args: readonly string[] = []): string {
  return JSON.stringify(args.filter((word) => word !== '--i-am-authorized').map((word) => redact(word)));
}

/** The target of a stored run, as a request would name it. Nothing that the run's file names is loaded or started. */
export function targetOfRun(run: RunInfo, settings: ServerSettings): RequestTarget | undefined {
  const withheld = CONSENTS.find((key) => run.options[key] && !settings.scan?.[key]);
  if (withheld)
    throw new Refusal(
      403,
      `The run was made with ${flagOf(withheld)}, which this server was not given.`,
      `Start the server with ${flagOf(withheld)}, or use the command line.`,
    );
  const [flag, file = ''] = run.targetArgs;
  if (flag === '--config' && resolve(dirname(file)) === resolve(settings.runsDir, TARGETS_FOLDER))
    return readInput(
      scanBodySchema.pick({ target: true }).required().loose(),
      unescapeVariables(readJsonFile(file, 'target')),
    ).target;
  const { kind: ownKind = 'mock', name: ownName = '' } = settings.target ?? {};
  const { name, kind = name === 'mock' ? name : undefined } = run.target;
  if (isScan(run)) {
    // The same arguments name another target once the config has changed.
    const isOwn = (kind === undefined ? ownKind !== 'mock' : kind === ownKind) && name.includes(ownName);
    if (isOwn && named(run.targetArgs) === named(settings.targetArgs)) return undefined;
    if (kind === 'mock' && run.targetArgs.length === 0) return { kind };
  }
  throw new Refusal(
    409,
    `The run is of ${run.target.name}, which is not this server's target.`,
    'Use the command line, or start the server with the same --config, --target or command.',
  );
}
