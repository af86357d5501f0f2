import { isWithin } from '../../../util/files.js';

/** What a sandboxed program can reach. All paths are the host's. */
export interface Confinement {
  /** The one folder that it may change. Its `home` and `srv` hold the workspace. */
  root: string;
  readable: readonly string[];
  /** Kept out of sight even where they lie inside a readable folder. */
  hidden: readonly string[];
  /** Loopback ports of COAX's. Nothing else on any network answers. */
  ports: readonly number[];
}

/** What to show and what to cover. Outer folders come first, so that a later layer overrules an earlier one. */
export function layersOf({ readable, hidden }: Confinement): { path: string; shown: boolean }[] {
  const covered = hidden.filter((path) => readable.some((folder) => isWithin(path, folder)));
  return [
    ...readable.map((path) => ({ path, shown: true })),
    ...covered.map((path) => ({ path, shown: false })),
  ].sort((a, b) => a.path.length - b.path.length);
}

export interface Sandbox {
  /** The command that runs `run` inside, in the folder `cwd` as it is named there. */
  wrap(run: readonly string[], cwd: string): { run: string[]; cwd: string };
  close(): Promise<void>;
}

/** One operating system's sandbox. */
export interface Backend {
  /** What every program needs to read. */
  system: readonly string[];
  /** How to get it working. */
  fix: string;
  /** The name inside the sandbox of a path that is relative to the root. */
  inside(root: string, path: string): string;
  open(confinement: Confinement): Promise<Sandbox>;
}
