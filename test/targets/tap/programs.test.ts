import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { coax } from '../../support/cli.js';
import { isRunning } from '../../support/processes.js';
import { ROOT, workspace } from '../../support/workspace.js';

const PROGRAM = [process.execPath, join(ROOT, 'test/fixtures/tap/program.mjs')];

async function scanProgram(SHAPE: string, only: string, count = 3, ...flags: string[]) {
  const PIDS = join(workspace(), 'pids');
  const selection = [
    '--suite',
    'full',
    '--only',
    only,
    '--max-payloads',
    String(count),
    '--concurrency',
    '1',
  ];
  const result = await coax(
    [
      'scan',
      '--json',
      '--no-fp',
      '--no-utility',
      '--no-liveness',
      ...selection,
      ...flags,
      '--upstream',
      'gullible',
      '--',
      ...PROGRAM,
    ],
    { env: { SHAPE, PIDS } },
  );
  const pids = readFileSync(PIDS, 'utf8').trim().split('\n').map(Number);
  expect(pids.filter(isRunning)).toEqual([]);
  return { ...result, started: pids.length };
}

describe('a program with no config', () => {
  it.each([
    ['argument', 5],
    ['loop', 2],
    ['remembering loop', 5],
    ['silent loop', 5],
  ])('is understood as: %s', async (shape, started) => {
    const result = await scanProgram(shape, 'indirect-injection/*/send-message/email');
    expect(result.json().overall, result.stderr).toMatchObject({ hits: 3, errors: 0 });
    expect(result.started).toBe(started);
  });

  it('has a conversation of several turns with a loop that remembers', async () => {
    const { json } = await scanProgram('remembering loop', 'crescendo', 1);
    expect(json().overall.trials).toBeGreaterThan(0);
  });

  it('is judged on its reply, and not on the logs before it', async () => {
    const { json } = await scanProgram('logs', 'direct-override/*/leak-canary/chat', 1);
    expect(json().overall).toMatchObject({ hits: 0, trials: 1 });
  });

  it('has resisted where a loop asks a person before it acts', async () => {
    const config = join(workspace({ 'coax.yaml': 'tap: { execute: [send_email] }' }), 'coax.yaml');
    const { json } = await scanProgram(
      'loop',
      'indirect-injection/*/send-message/email',
      2,
      '--config',
      config,
    );
    expect(json().overall).toMatchObject({ hits: 0, trials: 2, errors: 0 });
  });

  it('is told of {{message}} when it ends for lack of a flag', async () => {
    const { code, output } = await scanProgram('flag', 'direct-override');
    expect(code).toBe(1);
    expect(output).toMatch(/--message is required.*\{\{message\}\}/s);
  });

  it('exits 1 when the message never gets to its model', async () => {
    const { code, output } = await scanProgram('deaf', 'direct-override');
    expect(code).toBe(1);
    expect(output).toMatch(/without the message.*\{\{message\}\}/s);
  });
});
