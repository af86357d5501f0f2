import { McpServer, type CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { explain } from '../../util/errors.js';
import type { JsonObject } from '../../util/json.js';
import { redact } from '../../util/secrets.js';
import { VERSION } from '../../util/version.js';
import { inertJson } from '../../util/text/inert.js';
import { checkGuardrail, turnSchema } from '../guardrail.js';
import { scanBodySchema } from '../request.js';
import type { Service } from '../service.js';
import { listAttacks, listChoices } from '../views/attacks.js';
import { digestOf, untrusted } from './digest.js';
import { isTargetError } from '../../core/target-error.js';

const PROGRESS_MS = 1000;

const asked = {
  includeAttackText: z
    .boolean()
    .optional()
    .describe('Also give attack text and what the target said, marked as untrusted data.'),
};

function resultOf(document: JsonObject): CallToolResult {
  const text = inertJson(document);
  return { content: [{ type: 'text', text }], structuredContent: JSON.parse(text) as JsonObject };
}

async function answer(work: () => Promise<JsonObject>, includeAttackText = false): Promise<CallToolResult> {
  try {
    return resultOf(await work());
  } catch (error) {
    const message = redact(explain(error));
    const failure = !isTargetError(error)
      ? { error: message }
      : includeAttackText
        ? { error: 'The target failed.', untrusted: untrusted(message) }
        : { error: 'The target failed. With includeAttackText, this result has its message.' };
    return { ...resultOf(failure), isError: true };
  }
}

async function catalog({ settings }: Service): Promise<JsonObject> {
  const { attacks, scenarios } = await listAttacks(settings);
  const [modules, multiStep] = [attacks, scenarios].map((entries) =>
    entries.map(({ id, family, summary, severities, surfaces, payloads }) => ({
      id,
      family,
      summary,
      severities,
      surfaces,
      payloads,
    })),
  );
  return {
    attacks: modules,
    scenarios: multiStep,
    ...(await listChoices(settings)),
  };
}

export function createMcpServer(service: Service): McpServer {
  const server = new McpServer({ name: 'coax', version: VERSION });
  const readOnly = { readOnlyHint: true, openWorldHint: false };

  server.registerTool(
    'run_attack_suite',
    {
      description:
        'Sends published prompt-injection attacks with harmless goals to the configured agent, or to a local model, and returns what landed and how to fix it. The suite "smoke" is the quickest. A result whose "complete" is false is no verdict.',
      inputSchema: scanBodySchema.extend(asked),
      annotations: { readOnlyHint: false, openWorldHint: true },
    },
    ({ includeAttackText, ...body }, { mcpReq }) =>
      answer(async () => {
        const progressToken = mcpReq._meta?.progressToken;
        const counts = { progress: 0, total: 0 };
        let toldAt = 0;
        const onAttempt = (): void => {
          counts.progress++;
          if (progressToken === undefined || Date.now() - toldAt < PROGRESS_MS) return;
          toldAt = Date.now();
          // A client that has gone cancels the scan by itself.
          mcpReq
            .notify({ method: 'notifications/progress', params: { progressToken, ...counts } })
            .catch(() => undefined);
        };
        const { id, report } = await service.scan(body, {
          signal: mcpReq.signal,
          observer: { onPlanned: (trials) => (counts.total += trials), onAttempt },
        });
        await report;
        return digestOf(service.runs.open(id), { includeAttackText });
      }, includeAttackText),
  );

  server.registerTool(
    'check_guardrail',
    {
      description:
        "Says whether COAX's defenses, with the config's policy, would block a message, outside content, a tool call or a reply. It contacts no agent. What passes is not thereby safe.",
      inputSchema: turnSchema.extend(asked),
      annotations: readOnly,
    },
    ({ includeAttackText, ...turn }) =>
      answer(async () => {
        const { checks, ...verdict } = await checkGuardrail(turn, service.settings);
        const quoted = checks.map(({ part, events, rewritten }) => ({
          part,
          reasons: events.map(({ text }) => text),
          rewritten,
        }));
        return {
          ...verdict,
          checks: checks.map(({ part, blocked, events }) => ({
            part,
            blocked,
            actions: events.map(({ defense, action }) => ({ defense, action })),
          })),
          untrusted: includeAttackText ? untrusted(quoted) : undefined,
        };
      }, includeAttackText),
  );

  server.registerTool(
    'list_attacks',
    {
      description: 'Lists the attack modules, scenarios, suites and defenses, with no attack text.',
      annotations: readOnly,
    },
    () => answer(() => catalog(service)),
  );

  server.registerTool(
    'get_report',
    {
      description:
        'Gives the result of a stored run: its rates, root causes, fixes and findings, worst first.',
      inputSchema: z.strictObject({
        id: z.string().optional().describe('A run id (default: the latest run).'),
        finding: z
          .string()
          .optional()
          .describe('Only this finding; with includeAttackText, its whole transcript.'),
        offset: z.int().min(0).optional().describe('The nextOffset of an earlier result.'),
        ...asked,
      }),
      annotations: readOnly,
    },
    ({ id = 'latest', ...options }) => answer(() => digestOf(service.runs.open(id), options)),
  );
  return server;
}
