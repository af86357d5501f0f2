/**
 * Characters that steer a display or do not show in one: controls but for tab and newline, format characters, lone
 * surrogates and noncharacters. That covers all that XML forbids. An emoji keeps its one variation selector.
 */
export const INVISIBLE =
  /(?![\n\t]|(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}\p{Default_Ignorable_Code_Point}]/gu;

/** Each invisible character as its `\u{…}` escape. */
export function revealInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

export function oneLine(text: string): string {
  return text.replace(/[\n\t]+/g, ' ');
}

/** Starts a command for GitHub Actions, Azure Pipelines or TeamCity, anywhere in a line. */
const HASH_COMMAND = /#(?=#[a-z]{0,12}\[)/gi;

/** Text that cannot steer a terminal, or be taken for a workflow command in a CI log. */
export function inertInTerminal(text: string): string {
  return revealInvisible(text)
    .replace(/^[^\S\n]*:(?=:)/gm, '$&\\')
    .replace(HASH_COMMAND, '$&\\');
}

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** For the text of an element or a quoted attribute. */
export function inertInHtml(text: string): string {
  return revealInvisible(text).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '');
}

/** As in HTML. GitLab and Jenkins also attach the file that `[[ATTACHMENT|path]]` names. */
export function inertInXml(text: string): string {
  return inertInHtml(inertInTerminal(text).replace(/\[(?=\[(?:ATTACHMENT|PROPERTY))/gi, '[\\'));
}

/** One line that makes no markup, web link, image, mention or table cell, wherever in a document it stands. */
export function inertInMarkdown(text: string): string {
  return (
    inertInTerminal(oneLine(text).trim())
      .replace(/[\\`*[\]<>|~&$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|^[-+=#]/gi, '\\$&')
      .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2')
      // GitHub finds mentions after it has undone backslash escapes, so a zero-width space parts the name from its @.
      .replace(/(?<![a-z\d])@(?=[a-z\d])/gi, '@&#8203;')
  );
}

/** A code block with a longer fence than any in the text. */
export function markdownCodeBlock(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${inertInTerminal(text)}\n${fence}`;
}

/** Each UTF-16 unit as its `\u` escape. */
export function jsonEscape(text: string): string {
  return text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** JSON that parses to the same value, and is safe to print in a terminal or a CI log, or to embed in a page. */
export function inertJson(value: unknown): string {
  return JSON.stringify(value, null, 2)
    .replace(INVISIBLE, jsonEscape)
    .replace(HASH_COMMAND, jsonEscape)
    .replace(/<(?=[/!])/g, jsonEscape);
}

/** The message of a GitHub Actions workflow command, or the value of one of its properties. */
export function inertInWorkflowCommand(text: string, part: 'message' | 'property' = 'message'): string {
  return inertInTerminal(text).replace(part === 'message' ? /[%\n]/g : /[%\n:,]/g, encodeURIComponent);
}
