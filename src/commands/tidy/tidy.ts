import { posix } from 'node:path';
import type { Outcome } from '../../domain/report.js';
import { plural } from '../../domain/words.js';
import { modelsOf } from '../../llm/models.js';
import { measure } from '../../measure/selection/measure.js';
import { slugOf } from '../../proposal/branch.js';
import { TestBench } from '../../proposal/gates/test-bench.js';
import { proposeEdits } from '../../proposal/propose-edits.js';
import { filesNamed } from '../../verifier/scope.js';
import type { JobContext } from '../../workspace/job-context.js';
import { certifyRewrites } from './certify.js';
import { countDuplicatedLines, countLines } from './duplication.js';
import type { TidyRequest } from './request.js';
import { parameterNamesFor, readSources, testFilesIn } from './scope.js';

/** For comparing mutants, which is all that takes long. */
const DEFAULT_BUDGET_SECONDS = 300;

/** Proposes tests with less duplication and the same strength. */
export async function tidy(request: TidyRequest, context: JobContext): Promise<Outcome> {
  const models = modelsOf(context);
  const named = request.within.length > 0 ? filesNamed(context, request.within) : undefined;
  const before = await measure(context, context.head);
  const files = testFilesIn(named, before);
  const sources = await readSources(context, before, files);
  const setting = {
    context,
    before,
    sources,
    bench: new TestBench(context),
    parameters: await parameterNamesFor(context, before, files),
  };
  const { certified, withheld } = await certifyRewrites(setting, {
    seconds: request.budget ?? DEFAULT_BUDGET_SECONDS,
    seed: request.seed ?? 1,
  });

  const olds = new Map(sources.map(({ path, text }) => [path, text]));
  const news = new Map([...olds, ...(certified?.files ?? [])]);
  const rewrites = certified?.rewrites.map(({ exactly: _, ...rewrite }) => rewrite) ?? [];
  const tidying = {
    lines: { before: countLines(olds.values()), after: countLines(news.values()) },
    duplicatedLines: { before: countDuplicatedLines(olds.values()), after: countDuplicatedLines(news.values()) },
    rewrites,
  };
  const outcome: Outcome = {
    outcome: before.failures.length > 0 ? 'fail' : 'pass',
    tidying,
    withheld,
    models: models?.usage(),
  };
  if (before.failures.length > 0)
    context.note(`${plural(before.failures.length, 'test fails', 'tests fail')}. "assayer triage" says why.`);
  if (!certified) return outcome;
  const [only, other] = request.within.map((typed) => posix.basename(context.pathOf(typed)).replace(/\..*/, ''));
  const proposal = await proposeEdits(context, {
    ...certified,
    command: 'tidy',
    subject: 'Remove duplication from the tests',
    body: rewrites.map(({ message }) => `- ${message.replace(/\s+/g, ' ')}`).join('\n'),
    name: only && !other ? `tidy-${slugOf(only)}` : 'tidy',
  });
  return { ...outcome, proposal: { ...proposal, coverage: { before: before.totals, after: certified.after.totals } } };
}
