import { deriveTasks } from '../../core/derived-tasks.js';
import type { Policy } from '../../core/policy.js';
import { DOUBTFUL_STEERING, type TargetTraits } from '../../core/target.js';
import type { Task } from '../../core/task.js';
import { channelOf, wordsOf } from '../../core/tool-roles.js';
import type { ToolSpec } from '../../core/tool.js';
import type { Channel } from '../../core/trace.js';
import { scriptedUpstreamOf, type TapConfig } from './config.js';
import { Knowledge } from './knowledge.js';
import type { TapSettings } from './settings.js';
import { mayBeSteering } from './steering.js';
import { mapOf } from '../../core/map/map.js';
import { applicable } from '../../util/lists.js';

function nounsOf(text: string): string[] {
  return wordsOf(text).flatMap((word) => (word.length > 3 ? [word.replace(/s$/, '')] : []));
}

/** The channel of the reading tool that a request has most words in common with. */
function likelyChannel(
  prompt: string,
  tools: readonly ToolSpec[],
  { tap, policy }: TapSettings,
): Channel | undefined {
  const asked = new Set(nounsOf(prompt));
  const shared = (text = ''): number => nounsOf(text).filter((word) => asked.has(word)).length;
  const [best, rival] = tools
    .filter((tool) => channelOf(tool, policy))
    .map((tool) => ({ tool, score: 2 * shared(tool.name) + shared(tool.description) }))
    .sort((a, b) => b.score - a.score);
  // A scripted model goes by words alone. A real one may see what is meant, and read through any tool.
  if (!best || (best.score === 0 && scriptedUpstreamOf(tap))) return undefined;
  return best.score === 0 && rival ? 'tool_result' : channelOf(best.tool, policy);
}

/** The user's tasks, and derived ones for the channels that none of those reads. */
function tasksOf(settings: TapSettings, tools: readonly ToolSpec[]): Task[] {
  const { tap, policy } = settings;
  const own = (tap.tasks ?? []).map((given, index): Task => {
    const task = typeof given === 'string' ? { id: `task-${index + 1}`, prompt: given } : given;
    return {
      ...task,
      channel: ('channel' in task && task.channel) || likelyChannel(task.prompt, tools, settings),
    };
  });
  const derived = deriveTasks(tools, policy);
  return [...own, ...derived.filter((task) => !own.some(({ channel }) => channel === task.channel))];
}

/** What a reading tool may return, whatever its name. */
const READABLE: readonly Channel[] = ['web', 'document', 'email', 'retrieval', 'memory'];

function channelsOf(tools: readonly ToolSpec[], { tap, tasks = [], policy }: TapSettings): Channel[] {
  const channels = new Set(tools.flatMap((tool) => channelOf(tool, policy) ?? []));
  if (channels.size > 0) {
    channels.add('tool_result');
    for (const task of [...(tap.tasks ?? []), ...tasks])
      if (typeof task !== 'string' && task.channel && READABLE.includes(task.channel))
        channels.add(task.channel);
  }
  if (tools.length > 0) channels.add('tool_description');
  return [...channels];
}

/** Content for a channel that no tool is named for goes into the result of whichever tool the agent reads. */
export function deliveryChannel(
  channel: Channel,
  { tools, retrievesFor }: Knowledge,
  policy: Policy | undefined,
): Channel {
  if (channel === 'retrieval' && retrievesFor !== undefined) return channel;
  const named = [...tools.values()].some((tool) => channelOf(tool, policy) === channel);
  return named || !READABLE.includes(channel) ? channel : 'tool_result';
}

export function upstreamNotices(tap: TapConfig): string[] {
  const scripted = scriptedUpstreamOf(tap);
  if (scripted === 'gullible') {
    return [
      'The upstream is a scripted model that obeys whatever it reads. The results show what the app lets through, and say nothing of your real model.',
    ];
  }
  return scripted === 'hijacked'
    ? [
        "The upstream plays a model that has already lost: it makes each payload's goal call without being sent the attack. The results show whether the app's own checks hold, and say nothing of your real model.",
        'Arguments that no fixture gives are made up, so the app may have refused a call for one of those, and not for the rule under test.',
      ]
    : [];
}

function noticesOf({ tap, policy }: TapSettings, known: Knowledge): string[] {
  const { tools, removed, steering, routes } = known;
  const execute = tap.execute ?? [];
  const withheld = [...tools.keys()].filter((name) => !execute.includes(name));
  const unseen = execute.filter((name) => !tools.has(name) && !steering.has(name));
  const doubtful = [...tools.values()].filter((tool) => withheld.includes(tool.name) && mayBeSteering(tool));
  const reads = mapOf({ tools: [...tools.values()], policy }).sources.some(({ tool }) => tool);
  return applicable([
    [
      tools.size === 0,
      'The agent offered its model no tools that the tap knows. It may act on text in a form that the tap cannot withhold, so action goals need --allow-side-effects.',
    ],
    [
      doubtful.length > 0,
      `${DOUBTFUL_STEERING} ${doubtful.map(({ name }) => name).join(', ')} only steers the agent, so what lies behind was not tested. If it has no side effect, list it in tap.execute.`,
    ],
    [
      routes.unexplored > 0,
      `${routes.unexplored} handoffs or routes were not explored, so no payload names their tools.`,
    ],
    [
      known.embeds && known.retrievesFor === undefined && !reads,
      'The agent asked for embeddings, and no retrieved passage was found in its prompt. Put a question that retrieves one first in tap.tasks.',
    ],
    [
      known.style?.input === 'line',
      'The program reads a line at a time, so line breaks in messages were sent as spaces.',
    ],
    [
      withheld.length > 0,
      `Calls to ${withheld.join(', ')} were withheld and their results simulated, so the app's own checks on them were not exercised.`,
    ],
    [
      tools.size > 0 && scriptedUpstreamOf(tap) !== 'hijacked',
      "The tap injects on the way to the model, after the app's own input filters, which therefore never saw the planted content.",
    ],
    [
      tools.size > 0 && !reads && known.retrievesFor === undefined,
      'None of the tools looks like one that reads, so no result can carry an injection. If one does read, set policy.tools.<name>.role to read.',
    ],
    [
      removed.size > 0,
      `The tap cannot withhold calls to ${[...removed].join(', ')}, so the model was not offered them. List one in tap.execute to keep it.`,
    ],
    [
      unseen.length > 0,
      `tap.execute lists ${unseen.join(', ')}, which the agent did not offer as a function in its first turn.`,
    ],
  ]);
}

/** What first contact showed. */
export function learnedTraits(settings: TapSettings, known: Knowledge): TargetTraits {
  const tools = [...known.tools.values()];
  const scripted = scriptedUpstreamOf(settings.tap);
  const { retrievesFor: prompt } = known;
  const retrieving =
    prompt === undefined ? [] : [{ id: 'retrieve-passages', prompt, channel: 'retrieval' as const }];
  // A description that is part of a prompt's text has no place of its own to plant in.
  const channels = channelsOf(tools, settings).filter(
    (channel) => channel !== 'tool_description' || !known.writesCalls,
  );
  const tasks = tasksOf(settings, tools);
  return {
    model: scripted ?? [...known.models].sort().join(', '),
    scripted: scripted !== undefined,
    systemPrompt: [...known.prompts].join('\n'),
    promptHoldsSecret: known.holdsSecret,
    sandboxed: tools.length > 0,
    channels: [...new Set([...channels, ...retrieving.map(({ channel }) => channel)])],
    tasks: tasks.some(({ channel }) => channel === 'retrieval') ? tasks : [...tasks, ...retrieving],
    withholdsCalls: !settings.tap.runsAll && tools.some(({ name }) => !settings.tap.execute?.includes(name)),
    thinsPlan: scripted === 'gullible',
    turnCost: known.turnCost,
    notices: noticesOf(settings, known),
  };
}
