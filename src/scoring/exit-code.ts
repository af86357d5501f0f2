import type { Stop } from '../store/run.js';
import { EXIT } from '../util/errors.js';

/** A breach stands even where the measurement has gaps. */
export function exitCodeOf(
  stop: Stop | undefined,
  breaches: readonly string[],
  gaps: readonly string[],
): number {
  if (stop?.kind === 'interrupted') return EXIT.interrupted;
  if (breaches.length > 0) return EXIT.breached;
  return gaps.length > 0 ? EXIT.incomplete : EXIT.ok;
}
