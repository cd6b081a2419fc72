// Recording and warm checks on real suites, beside each runner's own run with coverage.
import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { editsOf } from './check/edits.mjs';
import { beside, median, seconds } from './support/figures.mjs';
import { publishedRepository } from './support/repository.mjs';
import { SUITES } from './support/suites.mjs';

export default async function check(args) {
  // The peer's time hardly depends on the edit, and is most of this benchmark's, so by default it runs for the first few.
  const options = {
    edits: { type: 'string', default: '20' },
    'peer-runs': { type: 'string', default: '3' },
    seed: { type: 'string', default: '1' },
  };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  for (const name of positionals.length > 0 ? positionals : Object.keys(SUITES)) {
    const { covered, changed = [] } = SUITES[name];
    const repository = publishedRepository(SUITES[name]);
    const edits = editsOf(repository, values.seed).harmless.slice(0, Number(values.edits));
    rmSync(repository.home, { recursive: true, force: true });
    const recording = repository.assayer(['check', '--all']);
    console.log(`${name}: recording ${beside(recording.seconds, repository.time(covered).seconds)}`);

    const runs = edits.map((edit, index) => {
      repository.change(edit.files());
      const ours = repository.assayer(['check', '--base', 'main']);
      const peer = index < Number(values['peer-runs']) ? repository.time([...covered, ...changed]).seconds : undefined;
      const files = ours.report.selection.ran.length;
      console.log(`  ${seconds(ours.seconds)}${peer ? `, peer ${seconds(peer)}` : ''}, ${files} files: ${edit.label}`);
      return { ours: ours.seconds, peer, files };
    });
    const medianOf = (field) => median(runs.flatMap((run) => run[field] ?? []));
    console.log(
      `${name}: warm check ${beside(medianOf('ours'), medianOf('peer'))}, ${medianOf('files')} of ${recording.report.selection.total} files`,
    );
  }
}
