// The reporter of one `node:test` file, which runs as a process of its own.
import { join } from 'node:path';
import type { TestEvent } from 'node:test/reporters';
import type { TestResult } from '../../../domain/test-results.js';
import kit from '../../../probe/driver-kit.cjs';

const { recorder, failure, describe } = kit;

export default async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const names: string[] = [];
  for await (const event of events) {
    if (event.type === 'test:start') names.splice(event.data.nesting, names.length, event.data.name);
    // Errors that surface after their test has ended are only told this way.
    if (event.type === 'test:diagnostic' && /^(Error|Warning):/.test(event.data.message))
      yield `${event.data.message}\n`;
    if (event.type !== 'test:pass' && event.type !== 'test:fail') continue;
    const { nesting, skip, todo, details, line } = event.data;
    const name = [...names.slice(0, nesting), event.data.name].join(' > ');
    let result: TestResult = { name, status: skip || todo ? 'skipped' : 'passed' };
    if (event.type === 'test:fail' && !todo) {
      const error: Error & { failureType?: string } = event.data.details.error;
      if (error.failureType === 'subtestsFailed') continue;
      const cause = (error.cause ?? error) as Error;
      result = failure(name, join(recorder.control.root, recorder.file), describe(cause), String(cause.stack), line);
    } else if (details.type === 'suite') continue;
    recorder.log({ type: 'result', file: recorder.file, tests: [result], partial: true });
  }
}
