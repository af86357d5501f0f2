import { z } from 'zod';
import { flagOf } from '../../core/options.js';
import { targetConfigSchema, type TargetConfig } from '../../app/config/schema.js';
import { dotted, validate } from '../../util/validate.js';
import { CoaxError } from '../../util/errors.js';
import { SEVERITIES } from '../../core/severity.js';
import { PROVIDER_IDS } from '../../llm/providers.js';
import { parseEndpoint } from '../../net/authorization.js';
import { checkUpstream, scriptedUpstreamOf } from '../../targets/tap/config.js';
import { readFlags } from '../flags.js';

const flagsSchema = z.object({
  url: z.string().optional(),
  replyPath: z.string().optional(),
  target: z.string().optional(),
  model: z.string().optional(),
  provider: z.enum(PROVIDER_IDS).optional(),
  baseUrl: z.string().optional(),
  tap: z.boolean(),
  upstream: z.string().optional(),
  execute: z.string().optional(),
  failOnSeverity: z.enum(SEVERITIES).optional(),
  iAmAuthorized: z.boolean().optional(),
  probe: z.boolean(),
  workflow: z.boolean(),
  yes: z.boolean().optional(),
  force: z.boolean().optional(),
});

/** What `coax init` was told, by flags or at its prompts. */
export type Answers = z.infer<typeof flagsSchema> & { run?: string[] | undefined };

export function answersFrom(flags: object, rest: string[]): Answers {
  const given = readFlags(flagsSchema, flags);
  const upstream = scriptedUpstreamOf({ upstream: given.upstream }) ?? given.upstream;
  return { ...given, upstream, run: rest.length > 0 ? rest : undefined };
}

/** With a URL, the command starts the server that answers there. */
export function startOf({ run, url, tap }: Answers): string[] | undefined {
  return url !== undefined && tap ? run : undefined;
}

export function namedTargets(answers: Answers): number {
  const { run, url, target, model } = answers;
  return [startOf(answers) ? undefined : run, url, target, model].filter((value) => value !== undefined)
    .length;
}

export function isTapped({ run, tap }: Answers): boolean {
  return run !== undefined && tap;
}

export function executeList({ execute = '' }: Answers): string[] {
  return execute.split(/[,\s]+/).filter(Boolean);
}

function refuseStrayFlags(answers: Answers): void {
  const needs: [flags: (keyof Answers)[], met: boolean, what: string][] = [
    [['replyPath'], answers.url !== undefined, '--url'],
    [['provider', 'baseUrl'], answers.model !== undefined, '--model'],
    [['upstream', 'execute'], isTapped(answers), 'a command after "--", and the tap'],
  ];
  for (const [flags, met, what] of needs) {
    const stray = met ? undefined : flags.find((flag) => answers[flag] !== undefined);
    if (stray) throw new CoaxError(`${flagOf(stray)} needs ${what}.`);
  }
}

function describeTarget({ run, url, replyPath, target, model, provider, baseUrl }: Answers): object {
  if (url !== undefined) return { kind: 'http', url, body: { message: '{{message}}' }, output: replyPath };
  if (run) return { kind: 'command', run };
  if (target !== undefined) return { kind: 'module', path: target };
  if (model === undefined) return { kind: 'mock' };
  return { kind: provider ?? (/^claude/i.test(model) ? 'anthropic' : 'openai'), model, baseUrl };
}

export function targetOf(answers: Answers): TargetConfig {
  if (namedTargets(answers) > 1)
    throw new CoaxError(
      'Several targets are named.',
      'Give one of --url, --target, --model and "-- <command>".',
    );
  refuseStrayFlags(answers);
  const { url, baseUrl, upstream } = answers;
  for (const address of [url, baseUrl]) if (address !== undefined) parseEndpoint(address);
  if (upstream) checkUpstream({ upstream });
  return validate(targetConfigSchema, describeTarget(answers), (path) => `target.${dotted(path)}`);
}
