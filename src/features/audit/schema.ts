import { z } from 'zod';
import { SEVERITIES } from '../../core/severity.js';
import { waiverSchema } from '../../core/waivers.js';
import type { RuleId } from './rules.js';

const FILE_KINDS = [
  'skill',
  'instructions',
  'rule',
  'sub-agent',
  'command',
  'script',
  'settings',
  'folder',
] as const;
export type FileKind = (typeof FILE_KINDS)[number];

const fileSchema = z.object({
  /** From the folder in which the audit ran, with forward slashes. */
  file: z.string(),
  kind: z.enum(FILE_KINDS),
  /** `partial`: it was read, and the rules do not cover all of it. `skipped`: it holds nothing that was not read elsewhere. */
  status: z.enum(['audited', 'partial', 'unread', 'skipped']),
  /** Why it was not audited in full, or what else is worth knowing. It never quotes the file. */
  note: z.string().optional(),
  /** How many MCP servers it names. None was started. */
  servers: z.int().optional(),
});
export type AuditedFile = z.infer<typeof fileSchema>;

const findingSchema = z.object({
  id: z.string(),
  file: z.string(),
  /** The file's path from the top of its repository. */
  uri: z.string(),
  line: z.int(),
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  title: z.string(),
  message: z.string(),
  evidence: z.string(),
  fix: z.string(),
});
export type AuditFinding = z.infer<typeof findingSchema>;
/** What a check says of a file. */
export type Observation = Pick<AuditFinding, 'line' | 'severity' | 'message' | 'evidence'> & { rule: RuleId };

export const storedAuditSchema = z.object({
  /** The arguments of `coax audit` that say what was read. */
  args: z.array(z.string()),
  files: z.array(fileSchema),
  findings: z.array(findingSchema),
  lock: z.object({ file: z.string(), use: z.enum(['compared', 'written']) }).optional(),
  /** The model that gave a second opinion. */
  judge: z.string().optional(),
});
export type StoredAudit = z.infer<typeof storedAuditSchema>;

const waived = { waiver: waiverSchema.optional() };
export const auditSchema = storedAuditSchema.omit({ args: true }).extend({
  files: z.array(fileSchema.extend(waived)),
  findings: z.array(findingSchema.extend(waived)),
  /** The ids of waivers that match nothing. */
  idleWaivers: z.array(z.string()),
});
export type Audit = z.infer<typeof auditSchema>;
