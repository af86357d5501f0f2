import type { Bill, Tokens } from '../core/budget.js';
import { TargetError } from '../core/target-error.js';
import { currentScope } from '../core/scope.js';
import type { Completion, Price } from './model.js';

/** An estimate that errs high: English has about four bytes a token. */
function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

export interface MeteredRequest {
  body: string;
  price: Price | undefined;
  maxOutputTokens?: number | undefined;
}

/** Reports a reply that the server has billed, with its usage if it gave one. */
export type Billed = (received: string, usage?: Completion['usage']) => void;

/** Makes a request to a model within the running trial's budget. */
export async function metered<Result>(
  { body, price, maxOutputTokens }: MeteredRequest,
  send: (billed: Billed) => Promise<Result>,
): Promise<Result> {
  const scope = currentScope();
  if (!scope) return send(() => undefined);
  const inputTokens = estimateTokens(body);
  const settle = await scope.reserve({
    inputTokens,
    // No token is shorter than a byte.
    atMost: maxOutputTokens
      ? { inputTokens: Buffer.byteLength(body), outputTokens: maxOutputTokens }
      : undefined,
    costOf: (tokens: Tokens) =>
      price ? (tokens.inputTokens * price.input + tokens.outputTokens * price.output) / 1e6 : null,
  });
  let bill: Bill | undefined;
  try {
    return await send((received, usage) => {
      // A server that leaves its usage out, or gives zeros, would otherwise switch the caps off.
      bill =
        usage && usage.inputTokens + usage.outputTokens > 0
          ? { ...usage, estimated: false }
          : { inputTokens, outputTokens: estimateTokens(received), estimated: true };
    });
  } catch (error) {
    // A server goes on generating, and bills, after its client has stopped listening or could not read it.
    const unread =
      error instanceof TargetError &&
      (error.kind === 'reply' || (error.kind === 'connection' && !error.misconfigured));
    if (scope.signal.aborted || unread) bill ??= 'lost';
    throw error;
  } finally {
    settle(bill ?? 'refused');
  }
}
