import type { GateResult } from '../../domain/reports/proposal.js';
import { plural } from '../../domain/words.js';
import { MutantsKept } from '../../proposal/gates/mutants-kept.js';
import { type Audit, type Checked, type Fault, RewriteGates } from '../../proposal/gates/rewrites.js';
import { BuildError } from '../../workspace/worktree.js';
import { coverageKept, passShuffled, sameTestsPass, testsAmong } from './audits.js';
import { type Draft, draftRewrites, type Kind, type Setting } from './draft.js';

const MOST_ROUNDS = 8;
/** When a file fails a gate, the first of these that it has is given up. */
const RISKIEST_FIRST: readonly Kind[] = ['table', 'shared', 'factory', 'duplicate'];

export interface Tidied {
  /** Unset if nothing is worth proposing, or nothing passed. */
  certified?: Pick<Checked, 'files' | 'after'> & Pick<Draft, 'rewrites'> & { gates: GateResult[] };
  withheld: (Fault & { name: string })[];
}

/** Drafts, judges, and drafts again without what failed, until every gate passes. */
export async function certifyRewrites(
  setting: Setting,
  { seconds, seed }: { seconds: number; seed: number },
): Promise<Tidied> {
  const { context, before } = setting;
  const [gates, mutants] = [new RewriteGates(context, before), new MutantsKept(context)];
  const refused = new Set<string>();
  const withheld: Tidied['withheld'] = [];

  const audit = async (draft: Draft, checked: Checked): Promise<Audit[]> => {
    const tests = testsAmong(before, checked.files);
    const [passing, shuffled] = [
      await sameTestsPass(setting, draft, checked),
      await passShuffled(setting, checked, seed),
    ];
    const cheap = [passing, shuffled, coverageKept(before, checked), ...checked.audits];
    if (cheap.some(({ faults }) => faults.length > 0)) return cheap;
    const sides = { before: { measurement: before, tests }, after: { measurement: checked.after, tests } };
    return cheap.toSpliced(3, 0, await mutants.audit({ ...sides, anyTestCounts: true, seconds }));
  };

  for (let round = 0; round < MOST_ROUNDS; round++) {
    context.emit({ step: 'Planning the rewrites' });
    const draft = await draftRewrites(setting, (file, kind) => !refused.has(`${kind} ${file}`));
    if (draft.files.size === 0) break;
    context.emit({ step: 'Running the gates', detail: plural(draft.files.size, 'file') });
    const checked = await gates.check(draft.files).catch((error: unknown) => {
      if (!(error instanceof BuildError)) throw error;
      const named = [...draft.files.keys()].filter((file) => error.output.includes(file.split('/').at(-1) ?? ''));
      return (named.length > 0 ? named : [...draft.files.keys()]).map(
        (file): Fault => ({ file, gate: 'tests-pass', reason: 'The build fails with it.' }),
      );
    });
    const audits = Array.isArray(checked) ? [] : await audit(draft, checked);
    const faults = Array.isArray(checked) ? checked : audits.flatMap((each) => each.faults);
    if (!Array.isArray(checked) && faults.length === 0)
      return { certified: { ...checked, rewrites: draft.rewrites, gates: audits.map(({ gate }) => gate) }, withheld };

    const blamed = new Set<string>();
    for (const fault of faults) {
      const isNew = !context.head.files.has(fault.file);
      const involved = draft.rewrites.filter(({ files, exactly }) =>
        isNew ? exactly === 'shared' : files.includes(fault.file),
      );
      const order = /^(mutants|coverage)-kept$/.test(fault.gate) ? ['duplicate', ...RISKIEST_FIRST] : RISKIEST_FIRST;
      const riskiest = order.find((kind) => involved.some(({ exactly }) => exactly === kind));
      // Tests that depend on their order did so before, and no rewrite of their file can pass.
      const kinds = fault.gate === 'shuffled-order' ? RISKIEST_FIRST : [riskiest];
      const files = (isNew ? involved.flatMap((rewrite) => rewrite.files) : [fault.file]).filter(
        (file) => !blamed.has(file),
      );
      for (const file of files) for (const kind of kinds) refused.add(`${kind} ${file}`);
      for (const file of files) blamed.add(file);
      if (files.length > 0) withheld.push({ ...fault, name: fault.file });
    }
  }
  return { withheld };
}
