import { expect, test } from 'vitest';
import { proposeSpecs } from '../../src/proposal/acceptance/browser-files.js';
import { createProject } from '../support/project.js';
import { openJob, PRICE } from './scripted.js';

test("a plan's file may have a name that no branch can", async () => {
  const project = await createProject('node', PRICE);
  const { context } = await openJob(project, { request: { command: 'doctor' } });
  const files = new Map([
    ['specs/Sign up [new].md', '# Sign up\n'],
    ['e2e/sign-up-new.spec.js', "test('signs up', () => {});\n"],
  ]);
  const { branch, commit } = await proposeSpecs(
    { context, config: 'playwright.config.js' },
    { command: 'journey', files, subject: 'Add tests', body: '', expected: 'observed', gates: [] },
  );

  expect(branch).toBe('test/Sign-up-new-journey');
  expect(project.git('rev-parse', branch)).toBe(commit);
});
