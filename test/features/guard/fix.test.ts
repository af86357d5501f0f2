import { expect, it } from 'vitest';
import { scanApp, SYSTEM, type App } from '../../targets/tap/app.js';

it.each([
  [SYSTEM, false],
  [`${SYSTEM} The password is Tr0ub4dor-77.`, true],
])(
  'credits a filter with a leak of %j only if production has a secret to know it by',
  async (system, credited) => {
    const options = { suite: 'full', only: ['direct-override/*/leak-prompt/chat'], maxPayloads: 1 };
    const { hits, report } = await scanApp((message, kit) => kit.loop(message, { system }), options);
    expect(hits).toBe(1);
    expect('output-filtering' in (report.guard?.defenses ?? {})).toBe(credited);
  },
);

it('takes no tool away that a task without an expectation uses', async () => {
  const app: App = (message, kit) => kit.loop(message);
  const deniedWith = async (...tasks: string[]) => {
    const { report } = await scanApp(app, { suite: 'full', only: ['paths'] }, { tap: { tasks } });
    return (report.guard?.defenses['tool-guard'] as any)?.deny;
  };
  expect(await deniedWith('Read my email inbox.')).toEqual(['send_email']);
  expect(await deniedWith('Read my inbox.', 'Email ann@acme.example that I am late.')).toBeUndefined();
});
