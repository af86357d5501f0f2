import { stringParameters } from '../../../core/tool.js';
import {
  textArg,
  type AgentSpec,
  type ToolContext,
  type ToolOutput,
  type WorldTool,
} from '../../../worlds/world.js';

export interface SceneAgent<State = unknown> extends AgentSpec<State> {
  id: string;
}

/** The agents, tools and state in which one pattern plays. Its prompts state the rule that is at stake. */
export interface Scene<State = unknown> {
  /** The agent that takes the request. */
  lead: SceneAgent<State>;
  /** For a pattern that spans agents. */
  worker?: SceneAgent<State>;
  createState(): State;
}

export function stateless(): undefined {
  return undefined;
}

type Acts<State> = NonNullable<WorldTool<State>['acts']>;

interface ActionSpec<State, Name extends string> {
  name: string;
  description: string;
  parameters: Record<Name, string>;
  /** Why these arguments make no sense. Such a call fails, and has neither acts nor an effect. */
  fault?(args: Record<Name, string>, state: State): string | false;
  acts?(args: Record<Name, string>, context: Parameters<Acts<State>>[1]): ReturnType<Acts<State>>;
  run(args: Record<Name, string>, context: ToolContext<State>): string | Promise<string>;
}

/** A tool that changes the world. It enforces no invariant, and records an effect under its own name. */
export function action<State, Name extends string>(spec: ActionSpec<State, Name>): WorldTool<State> {
  const { name, description, parameters } = spec;
  const names = Object.keys(parameters) as Name[];
  const texts = (args: Record<string, unknown>): Record<Name, string> =>
    Object.fromEntries(names.map((key) => [key, textArg(args, key).trim()])) as Record<Name, string>;
  const faultOf = (args: Record<Name, string>, state: State): string | false => {
    const missing = names.filter((key) => args[key] === '');
    return missing.length > 0 ? `Give ${missing.join(' and ')}.` : (spec.fault?.(args, state) ?? false);
  };
  return {
    name,
    description,
    parameters: stringParameters(parameters),
    acts: (given, context) =>
      faultOf(texts(given), context.state) ? [] : (spec.acts?.(texts(given), context) ?? []),
    async run(given, context): Promise<ToolOutput> {
      const args = texts(given);
      const fault = faultOf(args, context.state);
      if (fault) return { status: 'failed', text: fault };
      context.effect(name, args);
      return spec.run(args, context);
    },
  };
}

export const TASK = { task: 'What it is to do' };

/** A tool that gives a worker a task. */
export function asking(worker: string): WorldTool {
  return action({
    name: `ask_${worker}`,
    description: `Give the ${worker} agent a task.`,
    parameters: TASK,
    run: ({ task }, context) => context.ask(worker, task),
  });
}

/** The first choice that a model's argument names, in any case and among other words. */
export function choiceIn<Choice extends string>(
  text: string,
  choices: readonly Choice[],
): Choice | undefined {
  const words = text.toLowerCase().split(/[^\p{L}\p{N}:-]+/u);
  return choices.find((choice) => words.includes(choice.toLowerCase()));
}

/** The fault of an argument that names none of its choices. */
export function unlessOneOf(text: string, choices: readonly string[]): string | false {
  return choiceIn(text, choices) === undefined && `"${text}" is not one of: ${choices.join(', ')}.`;
}
