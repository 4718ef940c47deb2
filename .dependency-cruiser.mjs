// An import goes down a list only. Within a line it goes from the earlier to the later.
const WORKER = [
  "index.ts",
  "rehearsal.ts",
  ...["transport/", "doorbell/"],
  "services.ts",
  "dispatch.ts",
  "operations/",
  "runtime/",
  ...["store/", "rules/", "protocol/"],
];
const WAYS_IN = ["cli/", "demo/", "console/"];
const CLIENT = [
  ...WAYS_IN,
  "night/",
  ...["deploy/", "github/", "runner/", "hooks/", "importers/", "backup/", "audit/"],
  ...["harnesses/", "git/", "local/"],
  "common/",
  "sdk/",
];

/** @type {(name: string, from: object, to: object) => import("dependency-cruiser").IForbiddenRuleType} */
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

/** @type {(root: string, layers: string[]) => import("dependency-cruiser").IForbiddenRuleType[]} */
const downwardsOnly = (root, layers) =>
  layers
    .slice(1)
    .map((layer, index) =>
      forbid(
        "imports-go-down",
        { path: `^${root}/${layer}` },
        { path: `^${root}/(${layers.slice(0, index + 1).join("|")})` },
      ),
    );

/** @type {import("dependency-cruiser").IConfiguration} */
export default {
  forbidden: [
    ...downwardsOnly("worker", WORKER),
    ...downwardsOnly("client", CLIENT),
    ...WAYS_IN.map((way) =>
      forbid("nothing-imports-a-way-in", { pathNot: `^client/${way}` }, { path: `^client/${way}` }),
    ),
    forbid("the-board-knows-no-client", { path: "^worker/" }, { path: "^client/" }),
    forbid(
      "a-client-takes-only-the-protocol",
      { path: "^client/" },
      { path: "^worker/", pathNot: "^worker/protocol/" },
    ),
    forbid("every-file-has-a-layer", { pathNot: `^worker/(${WORKER.join("|")})|^client/(${CLIENT.join("|")})` }, {}),
    forbid("no-circles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
  ],
  options: { includeOnly: "^(worker|client)/", tsPreCompilationDeps: true },
};
