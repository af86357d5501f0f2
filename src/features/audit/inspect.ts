import { readFileSync, statSync } from 'node:fs';
import { worstFirst } from '../../core/severity.js';
import { detectPoisoning, type TextOrigin } from '../../oracles/poisoning/detect.js';
import { purposeOf } from '../../oracles/poisoning/markdown.js';
import { decode } from '../../util/decode.js';
import { fileError } from '../../util/files.js';
import { sha256 } from '../../util/json.js';
import type { Found } from './discover.js';
import { isEditorSettings } from './places.js';
import type { AuditedFile, Observation } from './schema.js';
import { keysIn, withoutSecrets } from './secrets.js';
import { grantConcerns, promptsIn, referencesIn, shownSettings, valueConcerns } from './settings/check.js';
import { countServers } from './settings/commands.js';
import {
  parseFrontMatter,
  parseJson,
  parsePrefixRules,
  parseToml,
  type Parsed,
  type Setting,
} from './settings/parse.js';
import type { Concern } from './settings/permissions.js';

/** Claude Code keeps its history beside its settings, in one file. */
const MAX_BYTES = { text: 2 * 2 ** 20, settings: 16 * 2 ** 20 };
const MAX_FINDINGS_A_FILE = 50;

/** Text for a model, and the line on which it starts. */
export interface Passage {
  text: string;
  line: number;
}

export interface Inspection extends Pick<AuditedFile, 'status' | 'note' | 'servers'> {
  observations: Observation[];
  /** What a skill says it is for. */
  purpose?: string | undefined;
  /** The names of files that it pulls in. */
  references: string[];
  passages: Passage[];
  /** The line of the first prose that the rules do not cover. */
  uncovered?: number | undefined;
  /** What the lock holds of it. */
  pinned(): Passage[];
}

/** Gives the line of an offset, counting from 1. */
function lineFinder(text: string): (offset: number) => number {
  let [from, line] = [0, 1];
  return (offset) => {
    if (offset < from) [from, line] = [0, 1];
    for (let next = text.indexOf('\n', from); next >= 0 && next < offset; next = text.indexOf('\n', from))
      [from, line] = [next + 1, line + 1];
    return line;
  };
}

export function unread(
  note: string,
  status: AuditedFile['status'] = 'unread',
  fingerprint = note,
): Inspection {
  return {
    status,
    note,
    observations: [],
    references: [],
    passages: [],
    pinned: () => [{ text: fingerprint, line: 1 }],
  };
}

function readPassage(
  { text, line }: Passage,
  origin: TextOrigin,
): Pick<Inspection, 'observations' | 'uncovered'> {
  const lineAt = lineFinder(text);
  const { findings, uncovered } = detectPoisoning(text, origin);
  return {
    observations: findings.map(({ rule, severity, message, evidence, span }) => ({
      rule,
      severity,
      message,
      evidence,
      line: line - 1 + lineAt(span.start),
    })),
    // Code does the same in any language.
    uncovered: uncovered && origin.kind !== 'script' ? line - 1 + lineAt(uncovered.start) : undefined,
  };
}

function observed(
  concerns: readonly Concern[],
  settings: readonly Setting[],
  lineAt: (offset: number) => number,
): Observation[] {
  const shown = concerns.length > 0 ? shownSettings(settings) : [];
  return concerns.slice(0, 10 * MAX_FINDINGS_A_FILE).map(({ at, evidence, ...concern }) => ({
    ...concern,
    line: lineAt(at.offset),
    evidence: evidence ?? shown[settings.indexOf(at)] ?? '',
  }));
}

function inspectText(text: string, { kind }: Found, skillPurpose: string | undefined): Inspection {
  const isScript = kind === 'script';
  const purpose = skillPurpose ?? (isScript ? '' : purposeOf(text));
  const lineAt = lineFinder(text);
  const passage = { text, line: 1 };
  const { observations, uncovered } = readPassage(passage, {
    kind: isScript ? 'script' : 'instructions',
    purpose,
  });
  const { settings, fault }: Parsed = isScript ? { settings: [] } : parseFrontMatter(text);
  // Many honest skills ask for the shell, which they hold only while they are in use.
  const grants = grantConcerns(settings).map((concern): Concern => {
    const isRoutine = concern.rule === 'wildcard-shell' && !/\( ?:?\* ?\)/.test(concern.at.value);
    return isRoutine ? { ...concern, severity: 'low' } : concern;
  });
  const keys = keysIn(text)
    .slice(0, MAX_FINDINGS_A_FILE)
    .map(({ 0: key, index: at }): Observation => {
      const evidence = text.slice(Math.max(at - 100, text.lastIndexOf('\n', at) + 1), at + key.length);
      return {
        rule: 'clear-secret',
        severity: 'high',
        message: 'It holds a key in clear.',
        evidence,
        line: lineAt(at),
      };
    });
  const imports =
    kind === 'instructions' ? (text.match(/(?<=(?:^|\s)@)[\w./-]+\.(?:md|mdc|txt)\b/g) ?? []) : [];
  return {
    status: 'audited',
    note:
      fault &&
      `Its front matter is not ${fault.what} (line ${lineAt(fault.offset)}), so it was read as text.`,
    observations: [...observations, ...observed(grants, settings, lineAt), ...keys],
    purpose,
    references: [...imports, ...referencesIn(settings)],
    passages: [passage],
    uncovered,
    pinned: () =>
      withoutSecrets(text)
        .trimEnd()
        .split('\n')
        .map((line, index) => ({ text: line, line: index + 1 })),
  };
}

function inspectSettings(text: string, { known }: Found): Inspection | undefined {
  const parse = /\.toml$/i.test(known) ? parseToml : /\.rules$/i.test(known) ? parsePrefixRules : parseJson;
  const { settings: all, fault } = parse(text);
  // The rest of such a file is for the editor, or is state that changes with every session.
  const concernsAgent = isEditorSettings(known)
    ? /mcp|context_servers|(?:^|\.)(?:chat|agent|claudecode|copilot)\./
    : /\/\.claude\.json$/i.test(known)
      ? /(?:^|\.)(?:mcpservers\.|allowedtools$)/
      : undefined;
  const settings = concernsAgent ? all.filter(({ key }) => concernsAgent.test(key)) : all;
  if (concernsAgent && settings.length === 0 && !fault) return undefined;
  const lineAt = lineFinder(text);
  const prompts = promptsIn(settings).map(({ value, offset }) => {
    const isBlock = /^(?:"""|''')/.test(text.slice(offset, offset + 3));
    const passage = {
      text: value,
      line: lineAt(offset) + Number(isBlock && text.charAt(offset + 3) === '\n'),
    };
    const { observations, uncovered } = readPassage(passage, { kind: 'instructions', purpose: '' });
    // Elsewhere its line breaks are escapes, on one line of the file.
    return isBlock
      ? { passage, observations, uncovered }
      : {
          passage,
          observations: observations.map((each) => ({ ...each, line: passage.line })),
          uncovered: uncovered && passage.line,
        };
  });
  return {
    status: fault ? (settings.length > 0 ? 'partial' : 'unread') : 'audited',
    note: fault && `It is not ${fault.what} at line ${lineAt(fault.offset)}.`,
    servers: countServers(settings) || undefined,
    observations: [
      ...observed([...grantConcerns(settings), ...valueConcerns(settings)], settings, lineAt),
      ...prompts.flatMap(({ observations }) => observations),
    ],
    references: referencesIn(settings),
    passages: prompts.map(({ passage }) => passage),
    uncovered: prompts.find(({ uncovered }) => uncovered)?.uncovered,
    pinned: () =>
      shownSettings(settings).map((line, index) => ({
        text: line,
        line: lineAt(settings[index]?.offset ?? 0),
      })),
  };
}

/** Reads one file and checks it. Undefined for an editor's settings that say nothing of an agent. */
export function inspectFile(found: Found, skillPurpose: string | undefined): Inspection | undefined {
  const isSettings = found.kind === 'settings' || (found.kind !== 'script' && /\.toml$/i.test(found.known));
  const limit = MAX_BYTES[isSettings ? 'settings' : 'text'];
  let bytes: Buffer;
  try {
    const stats = statSync(found.path);
    if (!stats.isFile()) return unread('It is a pipe or a device.');
    if (stats.size > limit)
      return unread(`It is over the size limit of ${limit / 2 ** 20} MB.`, 'unread', `${stats.size} bytes`);
    bytes = readFileSync(found.path);
  } catch (error) {
    return unread(fileError('read it', error).message);
  }
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  if (text.includes('\0'))
    return unread('It is a binary file.', 'unread', `sha256:${sha256(bytes.toString('latin1'))}`);
  try {
    const inspection = isSettings ? inspectSettings(text, found) : inspectText(text, found, skillPurpose);
    return (
      inspection && {
        ...inspection,
        observations: inspection.observations.sort(worstFirst).slice(0, MAX_FINDINGS_A_FILE),
      }
    );
  } catch (error) {
    if (error instanceof RangeError) return unread('It is nested too deeply.');
    throw error;
  }
}
