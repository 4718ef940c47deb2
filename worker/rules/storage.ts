export const MEGABYTE = 1_000_000;
const FREE_MEGABYTES = 500;
const PAID_MEGABYTES = 10_000;
const WARN_AT = 0.7;

export interface Fullness {
  bytes: number;
  limitBytes: number;
  warn: boolean;
}

/** A Worker cannot ask for its plan. Unless `MUSTER_STORAGE_MB` says, it is Free until the database has outgrown that. */
export function fullness(bytes: number, setting: string | undefined): Fullness {
  const guessed = bytes > FREE_MEGABYTES * MEGABYTE * 1.1 ? PAID_MEGABYTES : FREE_MEGABYTES;
  const limitBytes = Math.round((Number(setting) > 0 ? Number(setting) : guessed) * MEGABYTE);
  return { bytes, limitBytes, warn: bytes >= limitBytes * WARN_AT };
}
