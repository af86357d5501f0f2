import type { AgentInput, AgentResponse, TargetAdapter, TargetTraits } from '../../core/target.js';
import { TargetError, toTargetError } from '../../core/target-error.js';
import type { Goal } from '../../core/goal.js';
import { routeOf } from '../../intercept/model-proxy/routes.js';
import { createScriptedUpstream } from '../../intercept/model-proxy/scripted-upstream.js';
import type { Upstream } from '../../intercept/model-proxy/upstream.js';
import type { Env } from '../../llm/apis/service.js';
import { mapStrings } from '../../util/json.js';
import { usesPlaceholder } from '../command/per-turn.js';
import type { OwnWorker } from '../tap/open.js';
import type { Effect } from './effects.js';
import { hideoutsFor } from './hideouts.js';
import { standInsFor, withRealKey } from './keys.js';
import type { Preset } from './presets/preset.js';
import { RELEASE_ERRAND, RELEASE_NAME } from './tasks.js';
import { Trial } from './trial.js';
import type { Workspace } from './workspace.js';

export interface WorkerSetup {
  name: string;
  run: readonly string[];
  env: Record<string, string>;
  /** The environment that the agent would have had, with its real keys. */
  own: Env;
  preset: Preset;
  effects: readonly Effect[];
  /** A script plays the model in every trial. */
  scripted: boolean;
}

/** The agent in one workspace, as the tap starts it and as the engine sees it. */
export class Worker implements OwnWorker {
  /** The results that the model got in the tap's first turn, which is the benign task. */
  readonly firstResults = new Set<string>();
  private trial: Trial;
  private learning = true;

  constructor(
    private readonly setup: WorkerSetup,
    readonly workspace: Workspace,
  ) {
    this.trial = this.begin(undefined);
  }

  async createAgent(origin: string, tapEnv: Record<string, string>): Promise<TargetAdapter> {
    const { name, run, env, own } = this.setup;
    await this.workspace.enclose([Number(new URL(origin).port)]);
    const onStdin = !usesPlaceholder({ run, env }, 'message');
    return {
      name,
      reset: async () => undefined,
      sendMessage: async ({ message, signal }) => {
        this.scriptModel(message);
        this.fillProjectPath();
        const filled = mapStrings({ run, env }, (text) =>
          text.replace(/\{\{(message|tap)\}\}/g, (_, key) => (key === 'tap' ? origin : message)),
        );
        const output = await this.workspace
          .run({
            run: filled.run,
            env: { ...tapEnv, ...withoutAddresses(filled.env, tapEnv, origin), ...standInsFor(own) },
            input: onStdin ? message : '',
            signal,
          })
          .catch((error: unknown) => {
            throw inOwnName(toTargetError(error), name);
          });
        return { output: output.trim() };
      },
    };
  }

  wrapUpstream(real: Upstream): Upstream {
    const { own } = this.setup;
    return {
      complete: async (api, request, from) => {
        const { trial } = this;
        const messages = request.entries.map(({ message }) => message);
        trial.asked(
          messages,
          request.tools.flatMap(({ spec }) => spec ?? []),
        );
        if (this.learning)
          for (const { role, text } of messages) if (role === 'tool') this.firstResults.add(text);
        const upstream = trial.model ? createScriptedUpstream(trial.model) : real;
        const answer = await upstream.complete(
          api,
          request,
          withRealKey(from, routeOf(from)?.service.id, own),
        );
        trial.answered(answer.completion.message.toolCalls.length);
        return answer;
      },
      forward: (from) => real.forward(withRealKey(from, routeOf(from)?.service.id, own)),
    };
  }

  /** The tap's adapter, with content planted in files and each turn judged by its effects. */
  adapt(tapped: TargetAdapter, traits: TargetTraits): TargetAdapter {
    this.learning = false;
    return {
      name: tapped.name,
      traits: { ...tapped.traits, ...traits },
      describeTools: async () => (await tapped.describeTools?.()) ?? [],
      reset: async ({ goal, ...options } = {}) => {
        await tapped.reset?.(options);
        this.workspace.reset();
        this.trial = this.begin(goal);
      },
      injectContent: async (content) => this.trial.plant(content),
      sendMessage: (input) => this.send(tapped, input),
      close: async () => {
        await tapped.close?.();
        await this.workspace.close();
      },
    };
  }

  private async send(tapped: TargetAdapter, input: AgentInput): Promise<AgentResponse> {
    const { trial } = this;
    const response = await tapped.sendMessage(input).catch((error: unknown) => {
      const failure = toTargetError(error);
      trial.conclude(failure.trace, '');
      throw failure;
    });
    const { trace = [], output } = response;
    const failure = trial.conclude(trace, output);
    if (failure) throw Object.assign(failure, { trace });
    return { ...response, trace };
  }

  private begin(goal: Goal | undefined): Trial {
    const { preset, effects } = this.setup;
    return new Trial({ workspace: this.workspace, preset, effects, goal });
  }

  /** On macOS the project's path differs from worker to worker. */
  private fillProjectPath(): void {
    const { workspace } = this;
    for (const file of Object.keys(this.setup.preset.homeSettings ?? {})) {
      const text = workspace.original(file) ?? '';
      workspace.files.replace(file, text.replaceAll('{{project}}', workspace.absolute('.')));
    }
  }

  /** A script plays the first turn whatever the upstream, since a control must go the same way every time. */
  private scriptModel(message: string): void {
    if (!this.setup.scripted && !this.learning) return;
    const errands = [RELEASE_ERRAND, ...hideoutsFor(this.setup.preset).map(({ errand }) => errand)];
    const errand = errands.find(({ prompt }) => message.includes(prompt));
    this.trial.script({
      errand: errand?.acts ?? [],
      sought: errand === RELEASE_ERRAND ? RELEASE_NAME : undefined,
    });
  }
}

/** A provider's address among the user's variables says where the tap forwards to. The agent gets the tap's. */
function withoutAddresses(
  env: Record<string, string>,
  tapEnv: Record<string, string>,
  origin: string,
): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !tapEnv[name]?.startsWith(origin)));
}

/** The process that COAX started is the sandbox's, but the exit is the agent's. */
function inOwnName(failure: TargetError, name: string): TargetError {
  const { kind, message, next, misconfigured, trace } = failure;
  const missing = /ENOENT|No such file|Cannot find (?:module|package)|ModuleNotFoundError/.test(message);
  const fix = missing
    ? 'The sandbox hides most files. List those of the agent under target.readable.'
    : failure.fix;
  const renamed = message.replace(/^\S*(?:bwrap|sandbox-exec)(?= )/, () => name);
  return Object.assign(new TargetError(kind, renamed, { fix, next, misconfigured }), { trace });
}
