/** A typed command as its words. Quotes group; nothing is expanded, and a backslash is itself. */
export function shellWords(
  line: string,
  onOpenQuote: (quote: string) => string = (quote) => quote,
): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"']+|["'])+/g) ?? [];
  return words.map((word) =>
    word.replace(
      /"([^"]*)"|'([^']*)'|["']/g,
      (quote, double?: string, single?: string) => double ?? single ?? onOpenQuote(quote),
    ),
  );
}
