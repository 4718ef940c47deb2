import { cpus } from "node:os";
import { cold, cpu } from "./cpu.ts";
import { throughput, wake } from "./crowds.ts";
import { proposals, rows } from "./growth.ts";
import { latency } from "./latency.ts";
import { memory } from "./memory.ts";
import { peers } from "./peers/peers.ts";

const PARTS = { latency, throughput, wake, rows, proposals, cpu, cold, memory, peers };
// It installs other systems, so it runs only when it is named.
const BY_DEFAULT = Object.keys(PARTS).filter((name) => name !== "peers");
const chosen = process.argv.length > 2 ? process.argv.slice(2) : BY_DEFAULT;
if (!chosen.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`Usage: npm run bench [-- PART…], where PART is one of: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const name of chosen) {
  console.log(`\n${name}`);
  await PARTS[name]();
}
