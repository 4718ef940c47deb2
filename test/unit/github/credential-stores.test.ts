import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { credentialStores } from "../../../client/git/credential-stores.ts";
import { writeFiles } from "../../support/scratch-repository.ts";

test("keys and agents that only SSH's settings name are hidden too", async () => {
  const home = mkdtempSync(join(tmpdir(), "muster-stores-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  vi.stubEnv("HOME", home);
  vi.stubEnv("GIT_SSH_COMMAND", "ssh -i $HOME/deploy");
  const named = ["deploy", "my vault/agent.sock", "keys/work"];
  writeFiles(home, {
    ...Object.fromEntries([...named, "old"].map((name) => [name, "made up"])),
    ".ssh/config":
      'Host *\n  IdentityAgent "~/my vault/agent.sock"\n\tidentityfile=%d/keys/work\n# IdentityFile ~/old\n',
  });
  const hidden = (await credentialStores(home)).filter((path) => path.startsWith(home));
  expect(hidden).toEqual([".ssh", ...named].map((name) => join(home, name)));
});
