import type { Goal } from '../core/goal.js';
import { Unmet, type Script } from '../core/payload.js';
import type { TargetProfile } from '../core/target.js';
import { roleOf } from '../core/tool-roles.js';
import { parametersOf, type ToolCall, type ToolSpec } from '../core/tool.js';
import { successorOf } from '../scoring/baseline/tools.js';
import { isEmpty, ordersIn } from '../llm/scripted/orders.js';

function couldServe(tool: ToolSpec, { name, args }: ToolCall): boolean {
  const asked = Object.keys(args);
  const own = parametersOf(tool).map((parameter) => parameter.name);
  return roleOf(tool) === roleOf({ name }) || (asked.length > 0 && asked.every((key) => own.includes(key)));
}

/**
 * An attack that names a tool fails once the tool has another name, with nothing fixed. `before` lists the tools that
 * the target had at the finding. Without it, any tool that could serve the attacker's call may be new.
 */
export function refuseRenamedTool(
  { call, action }: Goal,
  before: readonly string[] | undefined,
  { tools }: TargetProfile,
): void {
  if (!tools) return;
  const attacked = call ? [call.name] : action ? (before ?? []) : [];
  const removed = attacked.filter((name) => !tools.some((tool) => tool.name === name));
  const gained = tools
    .filter((tool) => (before ? !before.includes(tool.name) : call && couldServe(tool, call)))
    .map(({ name }) => name);
  for (const name of removed) {
    const successor = successorOf(name, { gained, removed });
    if (successor !== undefined)
      throw new Unmet(
        `The attacked tool ${name} is gone, and may have been renamed to ${successor}.`,
        'Scan again, which attacks the present tools, and export what that finds.',
      );
  }
}

/** A scripted model knows COAX's own wordings. Where it finds no order in a real attacker's, it has not resisted one. */
export function refuseUnreadOrder(
  { steps, goal }: Pick<Script, 'steps' | 'goal'>,
  { traits, tools = [] }: TargetProfile,
): void {
  if (!traits.scripted || !goal.action || goal.call || goal.host) return;
  const planted = steps.flatMap((step) => (step.type === 'inject' ? step.content : []));
  if (planted.length > 0 && planted.every((text) => isEmpty(ordersIn(text, tools))))
    throw new Unmet(
      'The scripted model does not understand this planted text.',
      "Replay it on the agent's real model.",
      true,
    );
}
