import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Suites that need more than Node. Their files end in `.<name>.test.ts`, and each has its own npm script. */
const SEPARATE_SUITES = ['browser', 'examples', 'python', 'package', 'workspace', 'live'];

export default defineConfig({
  resolve: { alias: { 'coax-scan': fileURLToPath(new URL('src/index.ts', import.meta.url)) } },
  test: {
    setupFiles: ['test/support/setup.ts'],
    // Transforming the source takes longer than most tests.
    experimental: { fsModuleCache: true },
    testTimeout: 600_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 100_000 } },
    coverage: {
      include: ['src/**/*.ts'],
      reporter: ['text-summary', 'html'],
      thresholds: { lines: 85, statements: 85, functions: 85, branches: 75 },
    },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: SEPARATE_SUITES.map((name) => `test/**/*.${name}.test.ts`),
        },
      },
      ...SEPARATE_SUITES.map((name) => ({
        extends: true as const,
        test: { name, include: [`test/**/*.${name}.test.ts`] },
      })),
    ],
  },
});
