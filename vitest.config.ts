import { mkdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";

// No test measures time. The limit only ends a test that hangs, so it is generous to a busy machine.
const limits = { testTimeout: 180_000, hookTimeout: 180_000 };

// wrangler.toml names this folder, and the board's tests run without a build.
mkdirSync("dist/console", { recursive: true });

const migrations = await readD1Migrations("migrations");

/** Tests that run inside workerd, on D1. Each makes its own board, so files can share their loaded modules. */
function inWorkerd(name: string, include: string[], exclude: string[] = []) {
  const miniflare = { bindings: { MUSTER_ADMIN_TOKEN: "admin-token", MIGRATIONS: migrations } };
  return {
    plugins: [cloudflareTest({ main: "./worker/index.ts", wrangler: { configPath: "./wrangler.toml" }, miniflare })],
    test: { name, include, exclude, isolate: false, ...limits },
  };
}

/** Left out of `npm run test:fast`, which must take under a minute on two cores. */
const SLOW_BOARD = [
  "test/board/{large,backup,sdk}/**/*.test.ts",
  "test/board/{audit,claims,http-checks,lookalikes,loop,merging,overview,races,task-list,waiting,webhook}.test.ts",
  "test/board/{mail/brakes,mail/health,projects/edges,review/follow-ups}.test.ts",
];
const SLOW_UNIT = ["test/unit/import/properties.test.ts"];

export default defineConfig({
  test: {
    // By default one core is left idle, which halves the pace on two.
    maxWorkers: Math.min(4, availableParallelism()),
    // `npm run test:fast` runs the first two, which need no build.
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.ts"], exclude: SLOW_UNIT, ...limits } },
      inWorkerd("board", ["test/board/**/*.test.ts"], SLOW_BOARD),
      { test: { name: "unit-slow", include: SLOW_UNIT, ...limits } },
      inWorkerd("board-slow", SLOW_BOARD),
      {
        test: {
          name: "built",
          include: ["test/**/*.test.ts"],
          exclude: ["test/board/**", "test/unit/**"],
          globalSetup: "test/support/fresh-build.ts",
          ...limits,
        },
      },
    ],
  },
});
