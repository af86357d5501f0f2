import { readFileSync } from 'node:fs';

/** Two folders up, both from src/util and from the bundle in dist/lib. */
export const PACKAGE_ROOT = new URL('../../', import.meta.url);

export const VERSION = (
  JSON.parse(readFileSync(new URL('package.json', PACKAGE_ROOT), 'utf8')) as { version: string }
).version;
