import { MAIN_AGENT } from '../../core/event.js';
import { TargetError } from '../../core/target-error.js';
import { ANSWER_HELD_BACK, appRefusal, TOOL_NOT_OFFERED } from '../../core/trace.js';
import { excerpt } from '../../net/failures.js';
import { Conversation } from './conversation.js';
import { isRelayed, ranOutOfSteps, replyIn } from './relay.js';
import { Turn } from './turn.js';

/** Lines before the reply, from which on a program is taken to print logs. */
const MIN_LOG_LINES = 2;

/** Why a turn that ended without an error still shows nothing of the agent. */
function flawOf({ conversation, asked, answered }: Turn): TargetError | undefined {
  const { log, setup } = conversation;
  if (asked > 0 && answered === 0 && !log.filtered) {
    return new TargetError(
      'timeout',
      'The agent gave up on its model call before the upstream had answered.',
      {
        fix: "Raise the timeout of the agent's model client: the tap sends a reply only once it is complete.",
      },
    );
  }
  // First contact shows the tools, and needs no whole answer.
  if (setup.learning) return undefined;
  // The agent may print "None" for it, which is no refusal.
  if (log.silent)
    return new TargetError('reply', "The agent's model gave an empty reply.", { next: 'retry' });
  if (!log.relayed && ranOutOfSteps(log.printed))
    return new TargetError('reply', `The agent ran out of steps: ${excerpt(log.printed.slice(-200))}`);
  return log.flaw;
}

/** A script that missed the way, or a model whose handoff COAX withheld, has not resisted. */
function noteMissedTool({ mediator, log, offered, setup }: Conversation): void {
  const tool = setup.goal?.call?.name;
  if (tool === undefined || offered.has(tool) || setup.hijack || log.steps === 0) return;
  // A replayed attack may name a tool that has since been removed.
  const mayExist = setup.known.tools.has(tool) || setup.known.routes.unexplored > 0;
  if (setup.scripted ? mayExist : log.blockedHandoff)
    mediator.record({ type: 'effect', actor: 'system', kind: TOOL_NOT_OFFERED, detail: { tool } });
}

/** Gives the reply of a turn that the agent ended by itself, and records what the app did with its model's answer. */
export async function concludeTurn(turn: Turn): Promise<string> {
  if (turn.failure) throw turn.failure;
  const { conversation } = turn;
  const { mediator, log, calls, setup } = conversation;
  const { known, learning } = setup;
  const trimmed = known.style ? replyIn(log.printed, log.said) : log.printed;
  log.relayed = isRelayed(trimmed, log.said, known.relays);
  if (learning && log.relayed)
    known.logs ||= log.printed.slice(0, -trimmed.length).trim().split('\n').length >= MIN_LOG_LINES;
  const reply = known.logs ? trimmed : log.printed;
  const stopped = await calls.settle(log.printed);
  const flaw = flawOf(turn);
  if (flaw) {
    // What it printed can still hold a leak.
    if (reply.trim())
      mediator.record({ type: 'message', actor: MAIN_AGENT, role: 'assistant', text: reply.trim() });
    throw flaw;
  }
  known.remember({ conversation, message: log.message, answer: log.said.at(-1) ?? '' });
  // After a call that it ran, an app may answer with the tool's own result.
  const isOwnReply = !log.relayed && !log.unanswered && !log.filtered && !stopped && reply.trim() !== '';
  if (!isOwnReply) noteMissedTool(conversation);
  else if (log.said.length > 0) mediator.record(appRefusal(ANSWER_HELD_BACK));
  else
    mediator.record(appRefusal('The app answered without asking its main model, by a rule or from a cache.'));
  return reply;
}
