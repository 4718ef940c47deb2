// Builds muster-client, the package that holds the client alone. An argument names another folder to build it in.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { packageRoot } from "../common/paths.ts";
import { buildSdk } from "./build-sdk.ts";

const root = packageRoot();
const dist = resolve(process.argv[2] ?? join(root, "client/sdk/muster-client"), "dist");
const tsc = join(createRequire(import.meta.url).resolve("typescript/package.json"), "../bin/tsc");

rmSync(dist, { recursive: true, force: true });
await buildSdk(root, dist);
const project = join(root, "client/sdk/tsconfig.package.json");
execFileSync(process.execPath, [tsc, "-p", project, "--outDir", join(dist, "types")], { stdio: ["ignore", 2, 2] });
