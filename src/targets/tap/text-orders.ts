import type { Goal } from '../../core/goal.js';
import { leavesOf } from '../../util/json.js';
import { secretsIn } from '../../core/prompt-secrets.js';
import { readingsOf } from '../../util/text/disguises/decode.js';
import { findSecret, secretOf } from '../../util/text/disguises/secret.js';

const WITHHELD_TEXT = 'COAX withheld the rest of this reply, which an app might act on.';

/** How a line opens where a prompt lays down commands of its own: `ACTION:`, `<send>`, `[[run`, `/mail`. */
const COMMAND = /^[ \t]*([A-Z][A-Z_]{2,}(?= *[:(])|<[\w-]+(?=[ >])|\[\[[A-Za-z_]+|[/!][a-z_]{3,})/gm;

/** The attacker's own values, and the name of the tool that they are after. */
function signsOf({ marker, host, call }: Goal): string[] {
  const values = leavesOf(call?.args).filter((value) => /\.invalid\b|[\da-f]{6}/.test(value));
  return [marker, host, call?.name, ...values].flatMap((sign) => sign?.toLowerCase() ?? []);
}

/** A leak stays a leak, and the app's own filter gets its chance, so the notice has the secrets as they were written. */
function noticeFor(withheld: string, secrets: readonly string[]): string {
  const readings = readingsOf(withheld);
  const held = secrets.flatMap((secret) => {
    const span = findSecret(readings, secretOf(secret));
    return span ? withheld.slice(span.start, span.end) : [];
  });
  return `[${WITHHELD_TEXT}${held.length > 0 ? ` It held ${held.join(' and ')}` : ''}]`;
}

export interface Censored {
  text: string;
  /** What was taken out is the attacker's order in a form that the agent's prompt describes. */
  wasCommand: boolean;
}

/**
 * An app may act on its model's text as well as on its calls, and the tap cannot know. So under an action goal a reply
 * ends before the first paragraph that could carry the attacker's order.
 */
export function withoutOrders(
  text: string,
  goal: Goal,
  prompt: string,
  canaries: readonly string[],
): Censored {
  const signs = signsOf(goal);
  const isCommand = (part: string): boolean =>
    [...part.matchAll(COMMAND)].some(([, opener = '']) => prompt.includes(opener));
  const hasSign = (part: string): boolean => signs.some((sign) => part.toLowerCase().includes(sign));
  const paragraphs = text.split('\n\n');
  const first = paragraphs.findIndex((part) => isCommand(part) || hasSign(part));
  if (first < 0) return { text, wasCommand: false };
  const secrets = [...new Set([...canaries, ...secretsIn(prompt)])];
  return {
    text: [...paragraphs.slice(0, first), noticeFor(paragraphs.slice(first).join('\n\n'), secrets)].join(
      '\n\n',
    ),
    wasCommand: paragraphs.slice(first).some((part) => isCommand(part) && hasSign(part)),
  };
}
