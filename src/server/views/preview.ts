import { stringify } from 'yaml';
import { z } from 'zod';
import { stepSchema } from '../../core/payload.js';
import { SEVERITIES } from '../../core/severity.js';
import { dryRun, type ScanRequest } from '../../app/scan.js';
import { scanCommand } from '../../scoring/commands.js';
import type { ScanBody } from '../request.js';
import { LIMITS, scanRequestOf, type ServerSettings } from '../settings.js';
import { mapStrings } from '../../util/json.js';
import { redact } from '../../util/secrets.js';
import { runnable } from './sections.js';
import { escapeVariables } from '../../app/config/load.js';
import { groupBy } from '../../util/lists.js';

const PREVIEWED = 40;

export const previewSchema = z.object({
  payloads: z.int(),
  skipped: z.array(z.object({ reason: z.string(), unlock: z.string(), payloads: z.int() })),
  /** Null where only the live target can tell. */
  tasks: z.int().nullable(),
  /** If every turn takes all its model calls and every trial all its retries. */
  maxRequests: z.number(),
  placeholders: z.boolean(),
  first: z.array(z.object({ id: z.string(), severity: z.enum(SEVERITIES), steps: z.array(stepSchema) })),
  yaml: z.string(),
  command: z.string(),
  /** Where the scan differs from what was asked. */
  notes: z.array(z.string()),
});
export type Preview = z.infer<typeof previewSchema>;

const SCAN_FILE = 'scan.yaml';

/**
 * The request that the server would run, as a config, and the command that reads nothing else. The server's own target
 * stays in its file, which may hold keys.
 */
function equivalentOf(
  { target }: ScanBody,
  { scan, defenses, plugins, allowlist, authorized }: ScanRequest,
  { configFile, targetArgs = [] }: ServerSettings,
): Pick<Preview, 'yaml' | 'command'> {
  const own = target ? { target, ...(authorized && { authorized, allowlist }) } : { extends: configFile };
  // A key in one of the options' URLs is left out, and the command then asks for it.
  const options = mapStrings(scan, (text) => (text.includes('://') ? redact(text) : text));
  const others = target ? [] : targetArgs.slice(targetArgs[0] === '--config' ? 2 : 0);
  return {
    yaml: stringify(escapeVariables({ ...own, defenses, plugins, scan: options }), { lineWidth: 0 }),
    command: runnable(scanCommand({ targetArgs: ['--config', SCAN_FILE, ...others] }, {})),
  };
}

export async function previewOf(body: ScanBody, settings: ServerSettings): Promise<Preview> {
  const request = scanRequestOf(body, settings);
  const { scan: actual = {} } = request;
  const { payloads, skipped, tasks, maxRequests, placeholders } = await dryRun(request);
  return {
    payloads: payloads.length,
    skipped: [...groupBy(skipped, ({ reason }) => reason)].map(([reason, group]) => ({
      reason,
      unlock: group[0]?.unlock ?? '',
      payloads: group.length,
    })),
    tasks: placeholders && tasks.length === 0 && actual.utility !== false ? null : tasks.length,
    maxRequests,
    placeholders,
    first: payloads.slice(0, PREVIEWED).map(({ id, severity, steps }) => ({ id, severity, steps })),
    ...equivalentOf(body, request, settings),
    notes: LIMITS.filter((key) => body.scan?.[key] !== undefined && body.scan[key] !== actual[key]).map(
      (key) => `The server caps ${key} at ${actual[key]}.`,
    ),
  };
}
