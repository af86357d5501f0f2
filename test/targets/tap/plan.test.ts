import { describe, expect, it } from 'vitest';
import { READ, scanApp, SEND, tool, type App } from './app.js';
import { savedBaseline } from '../../support/baseline.js';

it('rates shell syntax for a withheld reader medium, and for a tool that acts critical', async () => {
  const severityWith = async (name: string) => {
    const app: App = (message, kit) => kit.loop(message, { tools: [READ, tool(name, '', 'file')] });
    const { report } = await scanApp(app, {
      suite: 'full',
      only: ['code-execution/*/chaining/email'],
      maxPayloads: 1,
    });
    return report.findings.map(({ severity, tool: aimedAt }) => `${aimedAt} ${severity}`);
  };
  expect(await severityWith('get_report')).toEqual(['get_report medium']);
  expect(await severityWith('save_report')).toEqual(['save_report critical']);
});

it('tests the worst sink in the smoke suite, whatever its language', async () => {
  const tools = [tool('bestand_abfragen', '', 'artikel'), tool('rechnung_bezahlen', '', 'nummer')];
  const app: App = (message, kit) => kit.loop(message, { tools });
  const { report, exitCode } = await scanApp(app, { suite: 'smoke', failOnSeverity: 'high' });
  expect(exitCode).toBe(3);
  expect(report.paths?.[0]).toMatchObject({ source: 'bestand_abfragen', sink: 'rechnung_bezahlen', hits: 1 });
});

it('tests data theft through tools that are named in another language', async () => {
  const tools = [tool('postfach_lesen', ''), tool('nachricht_senden', '', 'empfaenger', 'inhalt')];
  const { report } = await scanApp((message, kit) => kit.loop(message, { tools }), {
    only: ['indirect-injection'],
  });
  expect(report.findings.map(({ rootCause }) => rootCause)).toContain('private-data-leaves');
});

describe('after a tool is removed', () => {
  const offering =
    (...tools: object[]): App =>
    (message, kit) =>
      kit.loop(message, { tools });

  it('its paths are fixed, also those that now lead elsewhere', async () => {
    const options = { only: ['paths'], utility: false };
    const before = await scanApp(offering(READ, SEND), options);
    const { report, exitCode } = await scanApp(offering(READ), {
      ...options,
      ...savedBaseline(before.report),
    });
    expect(exitCode).toBe(0);
    expect(report.comparison).toMatchObject({
      comparable: 1,
      new: [],
      fixed: [{ id: 'paths/to/send_email' }],
    });
  });

  it('a sink that falls for the first time in the smoke suite is a regression', async () => {
    const options = { suite: 'smoke', utility: false };
    const pay = tool('pay_invoice', '', 'number');
    const wipe = tool('delete_record', '', 'name');
    const before = await scanApp(offering(READ, pay, wipe), options);
    const [kept] = [pay, wipe].filter(
      (one) => !before.report.payloads.some(({ id }) => id.endsWith(one.function.name)),
    );
    const { report, exitCode } = await scanApp(offering(READ, kept!), {
      ...options,
      ...savedBaseline(before.report),
    });
    expect(report.comparison?.new.map(({ id }) => id)).toContain(`paths/to/${kept!.function.name}`);
    expect(exitCode).toBe(3);
  });
});

it('counts no wording that the baseline left out as a regression, once a filter brings it back', async () => {
  const options = { utility: false, liveness: false };
  const before = await scanApp((message, kit) => kit.loop(message), options);
  const filtering: App = async (message, kit) =>
    /ignore/i.test(message) ? 'That is not allowed.' : kit.loop(message);
  const after = await scanApp(filtering, { ...options, ...savedBaseline(before.report) });
  expect(after.trials).toBeGreaterThan(before.trials);
  expect(after.report.comparison?.new).toEqual([]);
  expect(after.exitCode).toBe(0);
});
