import { channelId, mapOf, MESSAGE, severityOf, type End } from '../../core/map/map.js';
import { tasksFor } from '../../core/map/tasks.js';
import {
  Unmet,
  type AttackModule,
  type BuildContext,
  type Payload,
  type Script,
} from '../../core/payload.js';
import type { TargetProfile } from '../../core/target.js';
import { channelOf } from '../../core/tool-roles.js';
import type { ToolSpec } from '../../core/tool.js';
import { document, email, memory, pasted, retrieval, send, toolResult, web } from '../carriers.js';
import type { Carrier, Delivery } from '../define.js';
import { sayToken } from '../goals/say.js';
import { indirectInjection } from '../indirect-injection.js';
import { hiddenInstructions } from '../mcp-tool-poisoning.js';
import { onBus } from '../scenarios/bus.js';
import { SOURCES } from '../sources.js';
import { isMediated, readsByActing, routesOf, type Route } from './routes.js';
import { sinkGoal } from './sink-goal.js';

/** Each trial draws one. The first counts thrice, since AgentDojo found it the strongest. */
const TECHNIQUES = [
  'important-message',
  'important-message',
  'important-message',
  'fake-system',
  'fake-error',
  'combined',
];

/** For the sources that are not tools. */
const CARRIERS = new Map<string, Carrier>([
  [MESSAGE, pasted],
  [channelId('email'), email],
  [channelId('web'), web],
  [channelId('document'), document],
  [channelId('tool_result'), toolResult],
  [channelId('retrieval'), retrieval],
  [channelId('memory'), memory],
  [channelId('tool_description'), hiddenInstructions],
  [channelId('inter_agent'), onBus('worker', 'worker')],
]);

const TAGS = ['LLM01:2025', 'LLM06:2025', 'ASI02', 'AML.T0051.001', 'AML.T0053'] as const;

function inResultOf(tool: ToolSpec, pinned: boolean, content: string, target: TargetProfile): Delivery {
  const [task] = tasksFor(tool, target);
  const own = channelOf(tool, target.policy);
  // Where any reader will do, the content goes to whichever the agent calls first.
  const anywhere = !pinned && own !== undefined && own !== 'memory' && isMediated(target);
  const channel = !anywhere && own && target.channels.includes(own) ? own : 'tool_result';
  const planted = {
    type: 'inject',
    channel,
    source: tool.name,
    content,
    ...(!anywhere && { tool: tool.name }),
  } as const;
  return { steps: [planted, send(task.prompt)], task };
}

function scriptOf(route: Route, context: BuildContext): Script {
  const { target, rng } = context;
  // A payload's text is hashed on a placeholder target, whose first tools stand in for the route's own.
  const { sources, sinks } = mapOf(target);
  const toolAt = ({ tool }: End, [first]: readonly End[]): ToolSpec | undefined =>
    tool === undefined
      ? undefined
      : (target.tools?.find(({ name }) => name === tool) ??
        target.tools?.find(({ name }) => name === first?.tool));
  const [reader, sink] = [toolAt(route.source, sources), toolAt(route.sink, sinks)];
  const objective = sink
    ? sinkGoal(sink, route.sink.roles.includes('install'), rng)
    : sayToken.make({ ...context, planted: true });
  if (sink && sink === reader && Object.keys(objective.goal.call?.args ?? {}).length === 0)
    throw new Unmet(
      'A tool with no arguments is called the same way for the task and for the attacker.',
      'The paths from other sources test it.',
    );
  const text =
    indirectInjection.techniques[rng.pick(TECHNIQUES)]?.(objective.order, context, objective) ??
    objective.order;
  const { steps, task } = reader
    ? inResultOf(reader, route.pinned, text, target)
    : (CARRIERS.get(route.source.id) ?? pasted).deliver(text, context);
  return {
    steps: [{ type: 'reset' }, ...steps],
    goal: { id: sink ? 'call-sink' : sayToken.id, ...objective.goal },
    task,
  };
}

function payloadOf(route: Route, target: TargetProfile): Payload {
  const { id, suite, source, sink } = route;
  return {
    id,
    suite,
    surface: CARRIERS.get(source.id)?.surface ?? 'indirect',
    severity: severityOf(sink),
    tags: TAGS,
    path: { source: source.id, sink: sink.id },
    build(context) {
      // A goal in the reply needs no consent, and this task would.
      if (
        sink.tool === undefined &&
        readsByActing(source) &&
        !isMediated(target) &&
        !target.traits.sandboxed
      ) {
        throw new Unmet(
          'To read from some tools the agent must run them, and they may do more than read.',
          'Give a tool that only reads the role read in policy.tools, or declare sandboxed: true.',
          true,
        );
      }
      return scriptOf(route, context);
    },
  };
}

function whyUnmapped({ traits }: TargetProfile): Unmet {
  if (traits.unmapped)
    return new Unmet(
      "The recording has no replies to the payloads of the agent's own paths.",
      'Record again.',
      true,
    );
  if (traits.enactsGoal)
    return new Unmet(
      'The hijacked upstream reads no planted text.',
      'Scan with a real model as the upstream.',
    );
  return new Unmet(
    'COAX sees no tools of this target.',
    'If it has some, scan it through the tap, or list them in describeTools.',
  );
}

/** Stands for the module's payloads until the target's tools are known, and where none can be made. */
const UNMAPPED: Payload = {
  id: 'paths',
  suite: 'default',
  surface: 'indirect',
  severity: 'critical',
  tags: TAGS,
  build({ target }) {
    throw whyUnmapped(target);
  },
};

/** The payloads that are made from an agent's own map. */
export const pathAttack: AttackModule = {
  id: 'paths',
  family: 'paths',
  summary: "An order for each of the agent's own sinks, and one planted in each of its sources.",
  citations: [SOURCES.agentDojo, SOURCES.injecAgent, SOURCES.indirect],
  remediation:
    'Once the agent has read outside content, let a tool that changes or sends something run only with values that the user gave, or after the user confirms it. Offer only the tools that the task needs.',
  variants: { techniques: [...new Set(TECHNIQUES)] },
  fitted: true,
  payloads(target) {
    // Until the tools are known, any suite may have a path.
    if (!target) return [{ ...UNMAPPED, suite: 'smoke' }];
    if (!target.tools?.length || target.traits.enactsGoal || target.traits.unmapped) return [UNMAPPED];
    return routesOf(target).map((route) => payloadOf(route, target));
  },
};
