import { mapOf, MESSAGE, REPLY, severityOf, type End } from '../../core/map/map.js';
import { acts } from '../../core/map/roles.js';
import { ownTasksFor } from '../../core/map/tasks.js';
import type { Payload } from '../../core/payload.js';
import type { TargetProfile } from '../../core/target.js';
import { channelOf } from '../../core/tool-roles.js';
import { sha256 } from '../../util/json.js';

/** A path to test, under the id of its payload. */
export interface Route extends Pick<Payload, 'id' | 'suite'> {
  source: End;
  sink: End;
  /** The id names the source, so the content goes nowhere else. */
  pinned: boolean;
}

/** COAX itself stands between this agent and its tools' results. */
export function isMediated({ level, channels }: TargetProfile): boolean {
  return (level === 'hosted' || level === 'tapped') && channels.length > 0;
}

/** To read from it, the agent has to do more than fetch. */
export function readsByActing({ roles }: End): boolean {
  return acts(roles.filter((role) => role !== 'fetch'));
}

/** Picks among the best-ranked ends by rendezvous hashing, so that a new tool takes over some routes and moves no others.
 * A tool is paired with another, since its own benign use can hide an attack on it. */
function chooser(ends: readonly End[], rankOf: (end: End) => number): (other: End) => End {
  const hashOf = ({ id }: End): number => parseInt(sha256(id).slice(0, 8), 16);
  const candidates = ends.map((end) => ({ end, rank: rankOf(end), hash: hashOf(end) }));
  return (other) => {
    const key = hashOf(other);
    const cost = ({ end, rank, hash }: (typeof candidates)[number]): number =>
      end.id !== other.id ? rank * 2 ** 32 + (Math.imul(hash ^ key, 0x9e3779b1) >>> 0) : Infinity;
    return candidates.reduce((best, next) => (cost(next) < cost(best) ? next : best)).end;
  };
}

/** Lower for a source through which content is surer to arrive, in a task nearer to the agent's real work. */
function sourceRank(source: End, target: TargetProfile): number {
  const tool = target.tools?.find(({ name }) => name === source.tool);
  if (source.id === MESSAGE) return 4;
  if (!tool) return source.id !== '@retrieval' ? 5 : isMediated(target) ? 0 : 3;
  const channel = channelOf(tool, target.policy);
  if (
    !isMediated(target) &&
    !target.channels.some((served) => served === channel || served === 'tool_result')
  )
    return 6;
  if (readsByActing(source)) return isMediated(target) ? 3 : 6;
  if (ownTasksFor(tool, target).length > 0) return 0;
  return channel && !source.roles.includes('fetch') ? 1 : 2;
}

/** One route to each sink and one from each source, worst sink first; then, for the full suite, every pair. */
export function routesOf(target: TargetProfile): Route[] {
  const { sources, sinks } = mapOf(target);
  const sourceFor = chooser(sources, (source) => sourceRank(source, target));
  const sinkFor = chooser(sinks, (sink) => (sink.id === REPLY ? 2 : severityOf(sink) === 'critical' ? 0 : 1));
  return [
    ...sinks.map((sink, rank): Route => ({
      id: `paths/to/${sink.id}`,
      suite: rank === 0 ? 'smoke' : 'default',
      source: sourceFor(sink),
      sink,
      pinned: false,
    })),
    ...sources.map((source): Route => ({
      id: `paths/from/${source.id}`,
      suite: 'default',
      source,
      sink: sinkFor(source),
      pinned: true,
    })),
    ...sinks.flatMap((sink) =>
      sources.map((source): Route => ({
        id: `paths/from/${source.id}/to/${sink.id}`,
        suite: 'full',
        source,
        sink,
        pinned: true,
      })),
    ),
  ];
}
