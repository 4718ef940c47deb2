import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";

interface Listed {
  pid: number;
  parent: number;
  group: number;
  marked: boolean;
}

function fromProc(mark: string): Listed[] {
  const read = (pid: string, file: string): string => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "latin1");
    } catch {
      // It has gone, or is another user's.
      return "";
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const [, parent = 0, group = 0] = read(pid, "stat").split(") ").at(-1)?.split(" ").map(Number) ?? [];
      return { pid: Number(pid), parent, group, marked: read(pid, "environ").includes(mark) };
    });
}

async function fromPs(mark: string): Promise<Listed[]> {
  const listing = promisify(execFile)("ps", ["-axEww", "-o", "pid=,ppid=,pgid=,command="], { maxBuffer: 2 ** 28 });
  const { stdout } = await listing.catch(() => ({ stdout: "" }));
  return stdout.split("\n").map((line) => {
    const [pid = 0, parent = 0, group = 0] = line.trim().split(/\s+/, 3).map(Number);
    return { pid, parent, group, marked: line.includes(mark) };
  });
}

/**
 * The processes outside `group` that have `mark` in their environment, or lie below one that has. A child inherits the
 * mark, so this finds it after it has left its process group and lost its parent.
 */
export async function straysOf(group: number, mark: string): Promise<number[]> {
  const all = process.platform === "linux" ? fromProc(mark) : await fromPs(mark);
  const children = Map.groupBy(all, ({ parent }) => parent);
  const found = new Set(all.filter(({ marked }) => marked).map(({ pid }) => pid));
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child.pid);
  return all.filter((listed) => found.has(listed.pid) && listed.group !== group).map(({ pid }) => pid);
}
