import { z } from 'zod';
import { isAuthorizationError, isCoaxError, messageOf } from '../../util/errors.js';
import { redact } from '../../util/secrets.js';
import { Refusal } from '../refusal.js';
import { isTargetError } from '../../core/target-error.js';

export const failureSchema = z.object({
  error: z.object({ message: z.string(), fix: z.string().optional() }),
});
export type Failure = z.infer<typeof failureSchema>;

export function failureOf(error: unknown): { status: Refusal['status'] | 500 | 502; body: Failure } {
  if (!isCoaxError(error))
    return { status: 500, body: { error: { message: redact(`Unexpected error: ${messageOf(error)}`) } } };
  const body = { error: { message: redact(error.message), fix: error.fix } };
  if (error instanceof Refusal) return { status: error.status, body };
  return { status: isAuthorizationError(error) ? 403 : isTargetError(error) ? 502 : 400, body };
}
