import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** All that one command started. */
export interface ProcessTree {
  /** The first process, which leads a process group. */
  leader: number;
  /** The name of an environment variable that its processes inherit. It finds those that left the group. */
  mark: string;
}

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  hasMark(mark: string): boolean;
}

export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return ''; // It has ended, or belongs to another user.
  }
}

function linuxProcesses(): ProcessEntry[] {
  return readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? readProc(`${name}/stat`) : '';
    const [state, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 3);
    if (!state || state === 'Z' || group === '0') return [];
    const hasMark = (mark: string): boolean => readProc(`${name}/environ`).includes(`${mark}=`);
    return [{ pid: Number(name), parent: Number(parent), group: Number(group), hasMark }];
  });
}

function bsdProcesses(): ProcessEntry[] {
  const listing = spawnSync('ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,state=,command='], {
    encoding: 'latin1',
    maxBuffer: 2 ** 28,
  });
  return (listing.stdout ?? '').split('\n').flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
    if (!state || state.startsWith('Z')) return [];
    const hasMark = (mark: string): boolean => line.includes(`${mark}=`);
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), hasMark }];
  });
}

/** The living processes in the tree's group or with its mark, and their descendants. */
export function membersOf({ leader, mark }: ProcessTree): number[] {
  const all = process.platform === 'linux' ? linuxProcesses() : bsdProcesses();
  const members = new Set(all.filter((entry) => entry.group === leader || entry.hasMark(mark)).map(({ pid }) => pid));
  for (const member of members) for (const { pid, parent } of all) if (parent === member) members.add(pid);
  return [...members];
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** Kills until none is left, since a process can fork between the listing and its death. */
export async function killTree(tree: ProcessTree): Promise<void> {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(tree.leader), '/t', '/f']);
    return;
  }
  for (let round = 1; round <= 100; round++) {
    const members = membersOf(tree);
    if (members.length === 0) return;
    kill(-tree.leader);
    members.forEach(kill);
    await sleep(round);
  }
}
