import type { ChainHealth } from "../../../protocol/chains.ts";
import { MESSAGE_KINDS } from "../../../protocol/mail.ts";
import { type KindCount, sum } from "./tally.ts";

type Matrix = readonly (readonly number[])[];

const SQUARINGS = 48;

export function kindMatrix(counts: readonly KindCount[]): ChainHealth["matrix"] {
  const rows = MESSAGE_KINDS.map((kind) => counts.filter((count) => count.kind === kind));
  const turns = rows.map((row) => sum(row, (count) => count.turns));
  const sends = rows.map((row) => MESSAGE_KINDS.map((sent) => sum(row, (count) => count[sent])));
  const rates = sends.map((row, from) => row.map((sent) => sent / (turns[from] || 1)));
  return { kinds: [...MESSAGE_KINDS], turns, sends, rates };
}

function squared(matrix: Matrix): Matrix {
  return matrix.map((row) =>
    row.map((_, to) => row.reduce((cell, step, via) => cell + step * (matrix[via]?.[to] ?? 0), 0)),
  );
}

/**
 * The largest eigenvalue of a matrix with no negative entry, by Gelfand's formula: the nth root of the
 * norm of its nth power. Power iteration would never settle on two kinds that alternate.
 */
export function spectralRadius(matrix: Matrix): number {
  let power = matrix;
  let logRadius = 0;
  for (let squarings = 0; squarings < SQUARINGS; squarings += 1) {
    const norm = Math.max(0, ...power.flat());
    if (norm === 0) return 0;
    logRadius += Math.log(norm) / 2 ** squarings;
    power = squared(power.map((row) => row.map((cell) => cell / norm)));
  }
  // Rounded, so that a radius of exactly 1 is not read as just under it.
  return Number(Math.exp(logRadius).toFixed(9));
}

/** The sets of rows that all lead to each other, each with the radius of its own part of the matrix. */
export function circles(matrix: Matrix): { rows: number[]; radius: number }[] {
  const all = [...matrix.keys()];
  const reached = all.map((start) => {
    const found = new Set([start]);
    for (const from of found) for (const to of all) if (matrix[from]?.[to]) found.add(to);
    return found;
  });
  return all
    .map((row) => all.filter((other) => reached[row]?.has(other) && reached[other]?.has(row)))
    .filter((rows, row) => rows[0] === row)
    .map((rows) => ({ rows, radius: spectralRadius(rows.map((from) => rows.map((to) => matrix[from]?.[to] ?? 0))) }));
}
