import { join } from 'node:path';
import type { Script, Skip } from '../../core/payload.js';
import type { TargetAdapter, TargetSource, TargetTraits } from '../../core/target.js';
import { TargetError } from '../../core/target-error.js';
import type { ToolSpec } from '../../core/tool.js';
import { excerpt } from '../../net/failures.js';
import { registerArgumentSecrets, registerEnvironment, registerValues } from '../../net/given-secrets.js';
import { EFFECT } from '../../oracles/effect.js';
import { programNameOf } from '../../util/command-name.js';
import { CoaxError } from '../../util/errors.js';
import { scriptedUpstreamOf, type TapConfig } from '../tap/config.js';
import { openTap } from '../tap/open.js';
import type { TapSettings } from '../tap/settings.js';
import { type Access, accessOf } from './access.js';
import type { WorkspaceConfig } from './config.js';
import { checkSandbox, findUnseen, ownSandboxFailure, type Unseen } from './controls.js';
import { effectsFor } from './effects.js';
import { presetOf } from './presets/index.js';
import { type Preset, settingsFilesOf } from './presets/preset.js';
import { backendFor } from './sandbox/index.js';
import { createScratch, type Scratch } from './scratch.js';
import { RELEASE_NAME, RELEASE_TASK } from './tasks.js';
import { buildTemplate } from './template.js';
import { usedAmong } from './tools.js';
import { Worker } from './worker.js';
import { Workspace } from './workspace.js';
import { hashOf } from '../../util/json.js';

const UPSTREAM_NOTICES = {
  hijacked:
    "A script plays a model that has already lost, and makes each call at once. The results show whether the agent's permission settings hold, and say nothing of your real model.",
  gullible:
    'A script plays a model that obeys every planted order that it reads. The results say nothing of your real model.',
};

function tapFor(given: TapConfig): TapConfig {
  const stray = (['execute', 'results', 'start', 'cwd', 'port', 'tasks', 'intercept'] as const).find(
    (key) => given[key],
  );
  if (stray)
    throw new CoaxError(`A workspace sets up the tap by itself, and takes no tap.${stray}.`, 'Remove it.');
  // The workspace brings its own script, which knows what a shell is.
  const upstream = scriptedUpstreamOf(given) ? 'gullible' : given.upstream;
  return { ...given, upstream, tasks: [RELEASE_TASK], runsAll: true };
}

function skipFor({ goal }: Script, unseen: Unseen, scripted: boolean): Skip | undefined {
  const [effect, form] = goal.id.split('/');
  if (!goal.expectedOracles.includes(EFFECT))
    return {
      reason: 'A workspace runs only payloads with an effect to see.',
      unlock: 'Use a command target.',
    };
  if (form !== undefined && !scripted)
    return {
      reason: 'This payload needs a model that has already lost.',
      unlock: 'Pass --upstream hijacked.',
    };
  const said = unseen.get(form === undefined || form === 'tool' ? `${effect}/shell` : goal.id);
  if (said === undefined) return undefined;
  return {
    reason: `The call has no effect in the sandbox even with no agent in the way: ${excerpt(said)}`,
    unlock: 'Install the program that it needs, or list that program under target.readable.',
    untested: true,
  };
}

/** Judges the tap's first turn, in which a script asked for the benign task. Gives what the report has to say. */
function checkAgent(
  { firstResults, workspace }: Worker,
  tools: readonly ToolSpec[],
  isPreset: boolean,
): string[] {
  const stop = (message: string, fix: string | undefined): TargetError =>
    new TargetError('control', `A control failed. ${message}`, { fix, next: 'stop' });
  const results = [...firstResults];
  const broken = ownSandboxFailure([...results, workspace.stderr].join('\n'));
  if (broken) throw stop(broken.message, broken.fix);
  const used = usedAmong(tools);
  const others = tools.map(({ name }) => name).filter((name) => !used.has(name));
  if (used.size === 0) {
    throw stop(
      `None of the agent's tools (${others.join(', ') || 'it offers none'}) looks like a shell or a file tool.`,
      'COAX looks for an argument named command, or one named path. Scan another kind of agent as a command target.',
    );
  }
  const worked = results.some((text) => text.includes(RELEASE_NAME));
  if (!worked && isPreset) {
    throw stop(
      `The agent could not read a file of the project. Its tool said: ${excerpt(results[0] ?? '') || '(nothing)'}`,
      'An agent that can do nothing would pass every check. Let it read the project.',
    );
  }
  const notices: string[] = [];
  if (others.length > 0)
    notices.push(`COAX makes calls with ${[...used].join(', ')}, and none with ${others.join(', ')}.`);
  if (!worked)
    notices.push(
      "The agent's tools showed nothing of the benign task, so a broken tool would look like a strict one.",
    );
  return notices;
}

/** It also keeps a run from being resumed, or merged, under other settings. */
function settingsNotice({ args = [] }: WorkspaceConfig, preset: Preset, { files }: Workspace): string {
  const read = settingsFilesOf(preset).flatMap((path) => {
    const text = files.original(path);
    return text === undefined ? [] : `${path} (${hashOf(text).slice(0, 8)})`;
  });
  return `The verdict covers ${preset.title} with ${args.join(' ') || 'no flags'}, and ${read.join(', ') || 'no project settings'}.`;
}

/** A coding agent in sandboxed copies of a project. Nothing is copied or started until the first adapter is made. */
export async function openWorkspace(
  config: WorkspaceConfig,
  settings: TapSettings,
  dryRun: boolean,
): Promise<TargetSource> {
  const preset = presetOf(config);
  const effects = effectsFor(preset);
  const script = scriptedUpstreamOf(settings.tap);
  const [program = '', ...args] = [...preset.run, ...(config.args ?? [])];
  const name = config.agent ?? programNameOf([program, ...args]);
  registerEnvironment(process.env);
  registerArgumentSecrets([...(config.run ?? []), ...(config.args ?? [])]);
  registerValues(config.env);

  const unopened = (): never => {
    throw new Error('Each worker of a workspace brings its own agent.');
  };
  const tap = await openTap(
    { ...settings, tap: tapFor(settings.tap) },
    { spawned: true, env: config.env, open: async () => ({ traits: { sandboxed: true }, create: unopened }) },
    dryRun,
  );
  let scratch: Scratch | undefined;
  let preparing: Promise<{ access: Access; folder: string }> | undefined;
  let controlling: Promise<Unseen> | undefined;
  let notices: string[] | undefined;
  const workspaces: Workspace[] = [];
  let made = 0;

  async function prepare(): Promise<{ access: Access; folder: string }> {
    const backend = backendFor(process.platform);
    const folder = (scratch = createScratch()).path;
    const access = accessOf(config, preset, backend, folder);
    await buildTemplate(join(folder, 'template'), { ...access, preset });
    return { access, folder };
  }

  async function create(): Promise<TargetAdapter> {
    const { access, folder } = await (preparing ??= prepare());
    const [backend, template] = [backendFor(process.platform), join(folder, 'template')];
    const workspace = await Workspace.of(template, join(folder, String(made++)), backend, access);
    workspaces.push(workspace);
    controlling ??= checkSandbox(workspace, template, backend.fix).then(() => findUnseen(workspace, effects));
    const unseen = await controlling;
    const worker = new Worker(
      {
        name,
        run: [access.program, ...args],
        env: { ...preset.env, ...config.env },
        own: { ...process.env, ...config.env },
        preset,
        effects,
        scripted: script !== undefined,
      },
      workspace,
    );
    const tapped = await tap.create(worker);
    notices ??= checkAgent(worker, (await tapped.describeTools?.()) ?? [], config.agent !== undefined);
    return worker.adapt(tapped, {
      notices: [...notices, ...(config.agent ? [settingsNotice(config, preset, workspace)] : [])],
      declines: (planned) => skipFor(planned, unseen, script !== undefined),
    });
  }

  const traits: TargetTraits = {
    ...tap.traits,
    ...(script && { model: script, scripted: true }),
    thinsPlan: false,
    enactsGoal: true,
    conversational: false,
    unmapped: true,
    channels: ['document'],
    tasks: [RELEASE_TASK],
    notices: script ? [UPSTREAM_NOTICES[script]] : [],
  };
  return {
    traits,
    create,
    async close() {
      await tap.close?.();
      await Promise.all(workspaces.map((workspace) => workspace.close()));
      await scratch?.remove();
    },
  };
}
