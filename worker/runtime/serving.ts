import { expectOpen, refuseSchemaBehind } from "../rules/backup.ts";
import { Database } from "../store/database.ts";
import { appliedMigration, lacksSchema, NEEDED_MIGRATION } from "../store/migrations.ts";
import { type Session, session } from "../store/session.ts";
import type { Services } from "./environment.ts";

function expectMigration(applied: string | null): void {
  if (applied === null || applied < NEEDED_MIGRATION) refuseSchemaBehind(applied, NEEDED_MIGRATION);
}

/** Refuses when the board serves nothing, whoever asks. An export or a restore needs only the right schema. */
export function expectServing({ env }: Services, { migration, backupState }: Session, forBackup = false): void {
  expectMigration(migration);
  if (!forBackup) expectOpen(backupState, Boolean(env.MUSTER_CLOSED));
}

/** Throws the error, or a refusal if a schema that is behind explains it. Only a failed call pays for this. */
export async function blameSchema(db: Database, error: unknown): Promise<never> {
  if (lacksSchema(error)) {
    const { applied } = await db.batch([], { applied: appliedMigration() }).catch((cause: unknown) => {
      if (!lacksSchema(cause)) throw cause;
      return { applied: null };
    });
    expectMigration(applied);
  }
  throw error;
}

/** Refuses as any other request would, and otherwise names the schema. */
export async function checkHealth(services: Services): Promise<{ ok: true; schema: string }> {
  const db = new Database(services.db);
  const loaded = await db
    .batch([], { session: session({ kind: "board" }, undefined) })
    .catch((error: unknown) => blameSchema(db, error));
  expectServing(services, loaded.session);
  return { ok: true, schema: NEEDED_MIGRATION };
}
