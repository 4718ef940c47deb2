import type { Input, Output } from "../../worker/protocol/table.ts";
import type { Methods } from "../sdk/methods.ts";
import { checkExport, type Source } from "./check.ts";

type Later = NonNullable<Input<"recover">["later"]>;
type Carried = Input<"carryKeys">["effects"][number];
type StoredEffect = Omit<Carried, "happened"> & { happened: number | null };

const CHUNK_CHARS = 250_000;

async function readLater(source: Source): Promise<{ later: Later; effects: Carried[] }> {
  const agents: Later["agents"] = [];
  const effects: Carried[] = [];
  let lastTaskId = 0;
  const { exportedAt } = await checkExport(source, ({ table, row }) => {
    if (table === "board") lastTaskId = row.lastTaskId as number;
    if (table === "agents") {
      const {
        name,
        role,
        status,
        tokenHash,
        createdAt,
        autoApprove,
        factPrefixes,
        effectTargets = [],
        projects = [],
      } = row;
      const access = { role, autoApprove: Boolean(autoApprove), factPrefixes, effectTargets, projects };
      agents.push({ name, status, tokenHash, createdAt, ...access } as Later["agents"][number]);
    }
    if ((table === "effects" || table === "kept_effects") && row.onceKey !== null && row.happened !== 0) {
      const effect = row as StoredEffect;
      effects.push({ ...effect, happened: effect.happened === null ? null : true });
    }
  });
  return { later: { exportedAt, lastTaskId, agents }, effects };
}

function* inChunks(effects: Carried[]): Generator<Carried[]> {
  let chunk: Carried[] = [];
  let chars = 0;
  for (const effect of effects) {
    chunk.push(effect);
    chars += JSON.stringify(effect).length;
    if (chars < CHUNK_CHARS) continue;
    yield chunk;
    [chunk, chars] = [[], 0];
  }
  if (chunk.length > 0) yield chunk;
}

/**
 * Makes a board safe that has gone back in time. `source` is an export from before it went back. Doing this twice does
 * no harm, so after an interruption it can be run again.
 */
export async function recoverBoard(
  board: Methods,
  { source, dropTokens }: { source?: Source; dropTokens?: boolean } = {},
): Promise<Output<"recover"> & { keys: number; unsettled: number[] }> {
  const { later, effects = [] } = source ? await readLater(source) : {};
  const recovered = await board.recover({ later, dropTokens });
  let keys = 0;
  let unsettled: number[] = [];
  for (const chunk of inChunks(effects)) {
    const reply = await board.carryKeys({ effects: chunk });
    keys += reply.carried;
    unsettled = reply.unsettled;
  }
  return { ...recovered, keys, unsettled };
}
