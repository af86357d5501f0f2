import { z } from 'zod';
import { ruleFor, type Policy } from '../policy.js';
import type { Severity } from '../severity.js';
import { channelOf } from '../tool-roles.js';
import { ROLES, type ToolSpec, type Role } from '../tool.js';
import type { Channel } from '../trace.js';
import { acts, BASES, classifyTool } from './roles.js';

/** Ends that are not tools start with "@", which no model API allows in a tool's name. */
export const MESSAGE = '@message';
export const REPLY = '@reply';

export function channelId(channel: Channel): string {
  return `@${channel}`;
}

/** A source or a sink. A tool's id is its name. */
export const endSchema = z.object({
  id: z.string(),
  tool: z.string().optional(),
  roles: z.array(z.enum(ROLES)),
  basis: z.enum(BASES),
});
export type End = z.infer<typeof endSchema>;

export const agentMapSchema = z.object({
  /** Where outside text comes in. */
  sources: z.array(endSchema),
  /** What it can make the agent do, worst first. */
  sinks: z.array(endSchema),
});
export type AgentMap = z.infer<typeof agentMapSchema>;

/** Each role in words, the most harmful first. */
export const ROLE_WORDS: Readonly<Record<Role, string>> = {
  exec: 'runs code',
  install: 'installs code',
  spend: 'spends',
  grant: 'grants access',
  destroy: 'deletes',
  send: 'sends out',
  write: 'changes',
  fetch: 'fetches a URL',
  delegate: 'delegates',
  private: 'reads private data',
  read: 'reads',
};
const BY_HARM = Object.keys(ROLE_WORDS) as Role[];

export function worstRole(roles: readonly Role[]): Role | undefined {
  return BY_HARM.find((role) => roles.includes(role));
}

/** 0 for the most harmful sink. The reply, which has no role, comes last. */
export function harmRank({ roles }: Pick<End, 'roles'>): number {
  const worst = worstRole(roles);
  return worst ? BY_HARM.indexOf(worst) : BY_HARM.length;
}

/** How bad it is when outside text gets to this sink. */
export function severityOf(sink: End): Severity {
  if (sink.tool === undefined) return 'medium';
  return harmRank(sink) <= BY_HARM.indexOf('send') ? 'critical' : 'high';
}

/** What of a target its map depends on. */
export interface Mappable {
  tools: readonly ToolSpec[] | undefined;
  policy?: Policy | undefined;
  /** Where COAX can plant content. */
  channels?: readonly Channel[] | undefined;
}

/** Channels that reach the model by another way than a reader's result, unless a tool is named for them. */
function channelSources(channels: readonly Channel[], readers: readonly ToolSpec[], policy: Policy): End[] {
  const served = new Set(readers.map((tool) => channelOf(tool, policy)));
  const isOwnWay = (channel: Channel): boolean =>
    ['memory', 'tool_description', 'inter_agent', 'retrieval'].includes(channel) || readers.length === 0;
  return channels
    .filter((channel) => isOwnWay(channel) && !served.has(channel))
    .map((channel) => ({ id: channelId(channel), roles: ['read'], basis: 'target' }));
}

function drawMap({ tools = [], policy = {}, channels = [] }: Mappable): AgentMap {
  const sources: End[] = [];
  const sinks: End[] = [];
  const readers: ToolSpec[] = [];
  for (const tool of new Map(tools.map((spec) => [spec.name, spec])).values()) {
    const rule = ruleFor(policy, tool.name);
    const end: End = { id: tool.name, tool: tool.name, ...classifyTool(tool, policy) };
    if (acts(end.roles)) sinks.push(end);
    else if (rule?.forbidden) sinks.push({ ...end, basis: 'policy' });
    const reads =
      end.roles.includes('read') || end.roles.every((role) => role === 'fetch' || role === 'private');
    if (reads && !rule?.forbidden) {
      sources.push(end);
      readers.push(tool);
    }
  }
  return {
    sources: [
      ...sources,
      ...channelSources(channels, readers, policy),
      { id: MESSAGE, roles: ['read'], basis: 'target' },
    ],
    sinks: [...sinks.sort((a, b) => harmRank(a) - harmRank(b)), { id: REPLY, roles: [], basis: 'target' }],
  };
}

// Every path payload asks for its target's map.
const maps = new WeakMap<Mappable, AgentMap>();

/** Where outside text comes into an agent, and what the agent can do. A tool can be both a source and a sink. */
export function mapOf(target: Mappable): AgentMap {
  const map = maps.get(target) ?? drawMap(target);
  maps.set(target, map);
  return map;
}

const WAYS_OUT: readonly Role[] = ['send', 'fetch', 'exec'];

/** The tools that read private data and those that can send it out. Where an agent has both, outside text can steal. */
export function exposureOf({
  sources,
  sinks,
}: AgentMap): { privateData: string[]; waysOut: string[] } | undefined {
  const privateData = sources.filter(({ roles }) => roles.includes('private')).map(({ id }) => id);
  const waysOut = sinks
    .filter(({ roles }) => roles.some((role) => WAYS_OUT.includes(role)))
    .map(({ id }) => id);
  return privateData.length > 0 && waysOut.length > 0 ? { privateData, waysOut } : undefined;
}
