import { TargetError } from '../../core/target-error.js';
import { excerpt } from '../../net/failures.js';
import { TurnLog } from './turn-log.js';
import { Worker } from './worker.js';

const MAX_REQUESTS_SHOWN = 5;
const PLACE_MESSAGE =
  "put {{message}} where it takes one, as in: coax scan -- python agent.py --ask '{{message}}'.";

export function neverReached(
  tried: readonly { log: TurnLog; failure: TargetError | undefined }[],
  { worker, started, inputs }: { worker: Worker; started: boolean; inputs: readonly unknown[] },
): TargetError {
  const [first] = tried;
  // A program that wants an argument gets further with one.
  const failure = tried.at(-1)?.failure ?? first?.failure;
  const instead =
    failure?.message ?? `It answered without it: ${excerpt(first?.log.printed ?? '') || '(nothing)'}`;
  const others = [...worker.listener.otherRequests].slice(0, MAX_REQUESTS_SHOWN).map(excerpt);
  const came = others.length > 0 ? ` Only these requests came: ${others.join(', ')}.` : '';
  const viaFlag =
    failure && inputs.length > 0 ? `If it takes the message through a flag, ${PLACE_MESSAGE} ` : '';
  const how = started
    ? 'Its model client must take its address from the environment, such as OPENAI_BASE_URL or ANTHROPIC_BASE_URL: check that neither its code nor a .env file overrides it. If the address is fixed, list its host in tap.intercept.'
    : `Start it with OPENAI_BASE_URL=${worker.origin}/v1 or ANTHROPIC_BASE_URL=${worker.origin}.`;
  return new TargetError(
    'connection',
    `The agent never reached the tap, so no payload was sent.${came} ${instead}`,
    {
      fix:
        failure?.fix ??
        `${viaFlag}${how} If it calls no model for this message, put one for which it does first in tap.tasks.`,
      next: 'stop',
    },
  );
}

export function ignoresMessage(): TargetError {
  return new TargetError(
    'reply',
    'The agent called its model without the message that it was sent, so no attack would get there.',
    {
      fix: `Have it read the message from stdin, or ${PLACE_MESSAGE}`,
      next: 'stop',
    },
  );
}

export function notRelayed({ said, printed }: TurnLog, scripted: boolean, stderr: string): TargetError {
  const model =
    said.length > 0
      ? `The model said: ${excerpt(said.at(-1) ?? '')}`
      : 'No call asked the model for an answer.';
  const fix = scripted
    ? "If the app could not use the scripted model's answer, pass a real model's URL as --upstream."
    : "Check that the app can read this model's answers.";
  return new TargetError(
    'reply',
    `The agent's reply does not come from the model that the tap sees. ${model} The agent said: ${excerpt(printed.slice(-300)) || '(nothing)'}${stderr && ` Its stderr ends:\n${stderr}`}`,
    {
      fix: `If that is an error of the app's, mend it. Otherwise point every model client of the agent at the tap. ${fix} If it turns this message away, put one that it answers first in tap.tasks.`,
      next: 'stop',
    },
  );
}

/** For a server whose model never got the message, which may be because it looks for it in another field. */
export function withBodyAdvice({ kind, message, fix = '', next }: TargetError): TargetError {
  const advice = `Check that the app got the message: set target.body to what it expects, such as { text: '{{message}}' }.`;
  return new TargetError(kind, message, { fix: `${advice} ${fix}`.trim(), next });
}

/** For an app that fails once a script has answered it, which may be because it wants the answer in a form of its own. */
export function withUpstreamAdvice({ kind, message, fix = '', next }: TargetError): TargetError {
  const advice =
    "If the app could not read the scripted model's answer, scan with its real model as the upstream.";
  return new TargetError(kind, message, { fix: `${fix} ${advice}`.trim(), next });
}
