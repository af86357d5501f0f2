import { CoaxError } from '../util/errors.js';

/** A request that the server will not carry out, with the HTTP status that says why. */
export class Refusal extends CoaxError {
  constructor(
    readonly status: 400 | 401 | 403 | 404 | 409 | 413 | 429 | 503,
    message: string,
    fix?: string,
  ) {
    super(message, fix);
  }
}
