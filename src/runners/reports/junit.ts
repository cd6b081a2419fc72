import { XMLParser } from 'fast-xml-parser';
import type { TestResult } from '../../domain/test-results.js';

interface Element {
  name?: string;
  classname?: string;
  file?: string;
  line?: string;
  message?: string;
  text?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: unknown;
}

export interface JunitTest extends TestResult {
  /** Texts that may name its file, the likeliest first. Writers of JUnit XML agree on no attribute for that. */
  hints: string[];
}

export function parseJunit(xml: string): JunitTest[] {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    textNodeName: 'text',
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  });
  const collect = (suite: Element, outer: (string | undefined)[]): JunitTest[] => {
    const hints = [suite.file, suite.name, ...outer];
    const own = (suite.testcase ?? []).map((test): JunitTest => {
      const problem = test.failure?.[0] ?? test.error?.[0];
      const text = problem?.text ?? '';
      return {
        name: test.name ?? '',
        status: problem ? 'failed' : Array.isArray(test.skipped) ? 'skipped' : 'passed',
        message: problem && (text.includes(problem.message ?? '') ? text : `${problem.message}\n${text}`),
        line: Number(test.line) || undefined,
        hints: [test.file, test.classname, ...hints, text].filter((hint) => typeof hint === 'string'),
      };
    });
    return [
      ...own,
      ...[...(suite.testsuites ?? []), ...(suite.testsuite ?? [])].flatMap((inner) => collect(inner, hints)),
    ];
  };
  return collect(parser.parse(xml), []);
}
