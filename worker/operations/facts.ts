import { LIMITS } from "../protocol/limits.ts";
import { presentFact } from "../rules/present.ts";
import { refuseField } from "../rules/refusal.ts";
import { byteLength, fingerprint } from "../rules/values.ts";
import type { Handler } from "../runtime/handler.ts";
import { logError } from "../runtime/log.ts";
import { pageOf, rowsToRead } from "../runtime/paging.ts";
import { factByKey, factPage, factVersionIs, storeFact } from "../store/facts.ts";
import { settleDue } from "./sweep/due.ts";

export const reportFact: Handler<"reportFact"> = async (ctx, { key, value, version }) => {
  const { known } = await ctx.load({ known: factByKey(key) });
  const { name, role, factPrefixes } = ctx.caller;
  if (role === "reporter" && !factPrefixes.some((prefix) => key.startsWith(prefix))) {
    refuseField("forbidden", "key", `you may write only under: ${factPrefixes.join(", ") || "no prefix yet"}.`);
  }
  if (byteLength(value) > LIMITS.text) refuseField("over_limit", "value", `a fact may hold ${LIMITS.text} bytes.`);
  const draft = ctx.draft();
  const knownVersion = known?.version ?? null;
  if (known && knownVersion !== null && version !== undefined && version < knownVersion) {
    return ctx.commit(draft, { fact: presentFact(known), applied: false });
  }

  const fact = {
    key,
    value,
    mark: fingerprint({ key, value }),
    version: version ?? knownVersion,
    reportedBy: name,
    updatedAt: ctx.now,
  };
  draft.log("fact.reported", null, { key, value, version: fact.version });
  const reply = await ctx.commit(
    draft,
    { fact: presentFact(fact), applied: true },
    {
      requires: [factVersionIs(key, knownVersion)],
      writes: storeFact(fact),
    },
  );
  // The fact is stored and its tasks are due. Should this fail, the next request judges them.
  await settleDue(ctx.call).catch((error: unknown) => logError("judging.postponed", error));
  return reply;
};

export const listFacts: Handler<"listFacts"> = async (ctx, input) => {
  const { found } = await ctx.load({ found: factPage({ prefix: input.prefix, after: input.page }, rowsToRead(input)) });
  const { rows, nextPage } = pageOf(found, input, ({ key }) => key);
  return { facts: rows.map(presentFact), nextPage };
};
