import { createInterface } from 'node:readline';
import shellWords from 'string-argv';
import { CoaxError } from '../../util/errors.js';
import { TargetError } from '../../core/target-error.js';
import { isLocal, parseEndpoint } from '../../net/authorization.js';
import { isTapped, namedTargets, type Answers } from './answers.js';

/** Asks one question. An empty answer gives the fallback. */
export type Ask = (question: string, fallback?: string) => Promise<string>;

/** Lines that are typed or pasted ahead wait for their question. */
export async function withPrompts<T>(
  work: (ask: Ask) => Promise<T>,
  input: NodeJS.ReadableStream = process.stdin,
  output: NodeJS.WritableStream = process.stderr,
): Promise<T> {
  const reader = createInterface({ input, output });
  const lines = reader[Symbol.asyncIterator]();
  // Piped answers can outlast their stream, and Node 24 refuses to prompt on a closed one.
  let closed = false;
  reader.once('close', () => (closed = true));
  const ask: Ask = async (question, fallback) => {
    reader.setPrompt(`${question} ${fallback ? `[${fallback}] ` : ''}`);
    if (!closed) reader.prompt();
    const line = await lines.next();
    if (line.done) throw new TargetError('interrupted', 'It was interrupted, and nothing was written.');
    return line.value.trim() || (fallback ?? ask(question));
  };
  return work(ask).finally(() => reader.close());
}

export function splitCommand(line: string): string[] {
  if (/["']/.test(line.replace(/"[^"]*"|'[^']*'/g, '')))
    throw new CoaxError('The command has a quote that is never closed.');
  return shellWords(line);
}

async function choose(ask: Ask, question: string, choices: string[], fallback: string): Promise<string> {
  const answer = (await ask(`${question} (${choices.join(', ')})`, fallback)).toLowerCase();
  const [match, another] = choices.filter((choice) => choice.startsWith(answer));
  return match && !another ? match : choose(ask, question, choices, fallback);
}

async function confirm(ask: Ask, question: string, fallback: boolean): Promise<boolean> {
  return (await choose(ask, question, ['yes', 'no'], fallback ? 'yes' : 'no')) === 'yes';
}

/** A slip costs one answer, not all of them. */
async function askUntilValid<T>(
  ask: Ask,
  question: string,
  read: (answer: string) => T,
  fault = '',
): Promise<T> {
  const answer = await ask(fault + question);
  try {
    return read(answer);
  } catch (error) {
    if (!(error instanceof CoaxError)) throw error;
    return askUntilValid(ask, question, read, `${error.message} `);
  }
}

async function askTarget(ask: Ask): Promise<Partial<Answers>> {
  switch (
    await choose(ask, 'How is your agent reached?', ['command', 'http', 'module', 'llm', 'mock'], 'command')
  ) {
    case 'command':
      return {
        run: await askUntilValid(
          ask,
          'Command that reads a message on stdin and prints the reply:',
          splitCommand,
        ),
      };
    case 'http':
      return {
        url: await askUntilValid(ask, 'URL to post messages to:', (url) => parseEndpoint(url) && url),
        replyPath: (await ask('Path to the text in its JSON reply, if any:', '')) || undefined,
      };
    case 'module':
      return { target: await ask('Path of the target module:') };
    case 'llm':
      return {
        model: await ask("The model's name:"),
        baseUrl: (await ask("Its API's URL, if not the vendor's own:", '')) || undefined,
      };
    default:
      return {};
  }
}

/** Whether a scan will contact another machine, as far as the answers show. */
export function leavesMachine(answers: Answers): boolean {
  const { url, model, provider, baseUrl, upstream } = answers;
  const isRemote = (address: string): boolean => URL.canParse(address) && !isLocal(new URL(address));
  if (url !== undefined && !isTapped(answers)) return isRemote(url);
  if (model !== undefined) return baseUrl === undefined ? provider !== 'ollama' : isRemote(baseUrl);
  return isTapped(answers) && (upstream === undefined || isRemote(upstream));
}

/** Asks for what the flags left open. */
export async function interview(given: Answers, ask: Ask): Promise<Answers> {
  const answers = { ...given, ...(namedTargets(given) === 0 && (await askTarget(ask))) };
  if (isTapped(answers) && answers.upstream === undefined) {
    const question = "Scan with the agent's real model, or with a scripted one that needs no key?";
    if ((await choose(ask, question, ['real', 'scripted'], 'real')) === 'scripted')
      answers.upstream = 'gullible';
  }
  if (leavesMachine(answers))
    answers.iAmAuthorized ??= await confirm(
      ask,
      'Do you own this agent, or have permission to test it?',
      false,
    );
  if (answers.probe && namedTargets(answers) > 0 && answers.model === undefined)
    answers.probe = await confirm(ask, 'Send it a benign message now, to check it and see its tools?', true);
  answers.workflow &&= await confirm(ask, 'Write a GitHub workflow?', true);
  return answers;
}
