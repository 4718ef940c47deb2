import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { packageRoot } from "../../client/common/paths.ts";
import { buildWhenStale } from "../../client/local/launcher/stamps.mjs";

/** Node tests run dist/, so it is rebuilt first when the source has changed, however the tests were started. */
export default function setup() {
  return buildWhenStale(packageRoot(), async () => {
    execFileSync(process.execPath, [join(packageRoot(), "client/local/build.ts")], { stdio: "inherit" });
  });
}
