import { tryParseJson } from './json.js';

/** A string of a JSON text, and the colon after it if it is a key. */
const STRING = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?/g;

/** Where the string ends that an outsider would have written. */
function endOfOutsideText(json: string): number | undefined {
  const values = [...json.matchAll(STRING)].flatMap(({ 1: literal = '', 2: colon, index }) =>
    colon ? [] : { text: JSON.parse(literal) as string, end: index + literal.length - 1 },
  );
  // That is the longest prose. A link or an id can be longer still, and the agent may need it whole.
  const isProse = ({ text }: { text: string }): number => Number(/\S\s+\S/.test(text));
  return values.sort((a, b) => isProse(b) - isProse(a) || b.text.length - a.text.length)[0]?.end;
}

/**
 * Adds content to a tool result where an outsider could have written it. JSON stays JSON of the same shape, and is
 * edited as text, since parsing would round its long ids.
 */
export function embed(result: string, content: string): string {
  const parsed = tryParseJson(result);
  if (typeof parsed !== 'string' && (typeof parsed !== 'object' || parsed === null))
    return result ? `${result}\n\n${content}` : content;
  const insert = (at: number, text: string): string => result.slice(0, at) + text + result.slice(at);
  const end = endOfOutsideText(result);
  if (end !== undefined) return insert(end, JSON.stringify(`\n\n${content}`).slice(1, -1));
  const comma = Object.keys(parsed).length > 0 ? ',' : '';
  const key = Array.isArray(parsed) ? '' : '"note":';
  return insert(result.trimEnd().length - 1, comma + key + JSON.stringify(content));
}
