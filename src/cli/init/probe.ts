import { withDefaults } from '../../core/options.js';
import type { TargetConfig } from '../../app/config/schema.js';
import { CoaxError, explain, isAuthorizationError, isCoaxError } from '../../util/errors.js';
import { suggest } from '../../util/suggest.js';
import type { ToolSpec } from '../../core/tool.js';
import { examine } from '../doctor/examine.js';
import { executeList, isTapped, startOf, type Answers } from './answers.js';
import { isInterruption } from '../../core/target-error.js';
import { authorizationFromEnv } from '../../net/authorization.js';

/** Sends the agent a benign turn and returns its tools. Through the tap that costs nothing and runs no tool. */
export async function probe(
  answers: Answers,
  target: TargetConfig,
  signal: AbortSignal,
): Promise<readonly ToolSpec[]> {
  const tapped = isTapped(answers);
  const failed = (cause: string): CoaxError =>
    new CoaxError(
      `The agent did not answer a benign message. ${cause}`,
      `Add --no-probe to write the files anyway${tapped ? ', or --no-tap to scan only its replies' : ''}.`,
    );
  const authorized = answers.iAmAuthorized ?? authorizationFromEnv().authorized;
  const settings = {
    target,
    authorized,
    ...(tapped && { tap: { upstream: 'gullible', start: startOf(answers) } }),
  };
  const found = await examine(settings, withDefaults({ suite: 'smoke' }), signal).catch((error: unknown) => {
    throw isCoaxError(error) && !isAuthorizationError(error) && !isInterruption(error)
      ? failed(explain(error))
      : error;
  });
  const turn = found.checks.find(({ id }) => id === 'turn');
  if (turn?.status === 'fail') throw failed(turn.message);

  // A hosted world's tools are COAX's own, and come with their policy.
  const tools = found.target.level === 'hosted' ? [] : (found.target.tools ?? []);
  const names = tools.map(({ name }) => name);
  const unknown = executeList(answers).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new CoaxError(
      `--execute names "${unknown}", which the agent does not have.`,
      suggest(unknown, names),
    );
  return tools;
}
