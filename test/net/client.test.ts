import type { ServerResponse } from 'node:http';
import { setImmediate as settle } from 'node:timers/promises';
// @ts-expect-error It has no types. Its clock is the only way to let 300 s pass.
import timers from 'undici/lib/util/timers.js';
import { expect, test, vi } from 'vitest';
import { createHttpClient } from '../../src/net/client.js';
import { serve } from '../support/server.js';

async function letAnHourPass() {
  await settle();
  for (let tick = 0; tick < 6; tick++) timers.tick(600_000);
}

test("undici's own 300 s limits do not cut a longer wait short", async () => {
  const responses: ServerResponse[] = [];
  const { url } = await serve((_request, response) => void responses.push(response));
  const sent = createHttpClient().send({ url });
  await vi.waitUntil(() => responses.length > 0, { timeout: 60_000 });
  await letAnHourPass();
  responses[0]!.write('slow');
  const text = (await sent).body.text();
  await letAnHourPass();
  responses[0]!.end('ly');
  expect(await text).toBe('slowly');
});
