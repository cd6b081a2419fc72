import type { Candidate, Rejection, Task } from '../../../domain/candidate.js';
import type { Models } from '../../../llm/models.js';
import { looksSecret } from '../../../llm/secrets.js';
import type { Assignment, Author, Authored } from '../../../proposal/author.js';
import { readShareable } from '../../../workspace/shareable.js';
import { briefingFor } from './briefing.js';
import { whyOutOfBounds } from './out-of-bounds.js';
import { candidatesIn, testsSchema } from './read-reply.js';

const MOST_REPAIRS = 2;

/** Gives each task to a model, in a context of its own. `guidance` is a playbook's prose. */
export function modelAuthor(models: Models, guidance?: string): Author {
  return {
    name: 'model',
    takes: ({ file }) => !looksSecret(file),
    async write(assignment) {
      const results = await Promise.all(assignment.tasks.map((task) => implement(task, assignment, models, guidance)));
      return {
        candidates: results.flatMap(({ candidates }) => candidates),
        rejected: results.flatMap(({ rejected }) => rejected),
        untestable: [],
      };
    },
  };
}

async function implement(
  task: Task,
  { context, styleOf, tryOut }: Assignment,
  models: Models,
  playbook: string | undefined,
): Promise<Required<Omit<Authored, 'untestable'>>> {
  const candidates: Candidate[] = [];
  const rejected: Rejection[] = [];
  const [source] = await readShareable(context, [task.file]);
  if (!source) return { candidates, rejected };
  const style = styleOf(task.file);
  const briefing = { ...(await briefingFor(task, source, style, context)), playbook };
  const seen = new Set<string>();
  let failures: Rejection[] = [];
  for (let attempt = 0; attempt <= MOST_REPAIRS && (attempt === 0 || failures.length > 0); attempt++) {
    const failed = failures.map(
      ({ candidate, reason }) => `${[...candidate.preamble, candidate.code].join('\n')}\nFailed: ${reason}`,
    );
    const material = { ...briefing, 'your earlier tests that failed': failed.join('\n\n') };
    const reply = await models.ask({ role: 'implementor', prompt: 'write-tests', material, schema: testsSchema });
    const isNew = ({ code, preamble, imports }: Candidate): boolean => {
      const key = JSON.stringify([code, preamble, imports]);
      return !seen.has(key) && Boolean(seen.add(key));
    };
    const written = reply ? candidatesIn(reply, { source, style, context }).filter(isNew) : [];
    failures = written.flatMap((candidate): Rejection[] => {
      const reason = whyOutOfBounds(candidate, source, style);
      return reason ? [{ candidate, gate: 'builds', reason }] : [];
    });
    const standing = (): Candidate[] =>
      written.filter((candidate) => !failures.some((failure) => failure.candidate === candidate));
    failures.push(...((await tryOut?.(standing())) ?? []));
    candidates.push(...standing());
    rejected.push(...failures);
  }
  return { candidates, rejected };
}
