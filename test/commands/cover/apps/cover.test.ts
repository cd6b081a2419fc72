import { execa } from 'execa';
import { expect, test } from 'vitest';
import { createProject, type Project } from '../../../support/project.js';

const manifestWith = (packages: object) => ({
  type: 'module',
  scripts: { test: 'vitest run' },
  devDependencies: { vitest: '4.1.12', ...packages },
});

const REACT = { react: '18.3.1', 'react-dom': '18.3.1', '@testing-library/react': '14.3.1', jsdom: '22.1.0' };

/** Proposes tests for the change, and checks them out. Returns their text. */
async function propose(project: Project): Promise<string> {
  const { report, stderr } = await project.assayer('cover', '--base', 'main', '--budget', '120');
  expect(report.proposal, stderr + JSON.stringify(report)).toBeDefined();
  expect(report.outcome).toBe('pass');
  project.git('checkout', '-q', report.proposal.branch);
  return report.proposal.files.map((file) => project.read(file)).join('\n');
}

async function failsWith(project: Project, file: string, fault: [string, string]): Promise<boolean> {
  project.write({ [file]: fault });
  const { stdout } = await execa('node', ['node_modules/vitest/vitest.mjs', 'run', '--reporter=json'], {
    cwd: project.dir,
    env: project.env,
    reject: false,
  });
  project.git('checkout', '-q', file);
  return JSON.parse(stdout).numFailedTests > 0;
}

test("a component is tested by role, through the repository's own render", async () => {
  const project = await createProject(manifestWith(REACT), {
    'vitest.config.js':
      "export default { oxc: { jsx: { runtime: 'automatic' } }, esbuild: { jsx: 'automatic' }, test: { environment: 'jsdom' } };\n",
    'src/words.js': "import { createContext } from 'react';\nexport const Words = createContext(null);\n",
    'src/test-utils.jsx': `import { render } from '@testing-library/react';
import { Words } from './words';
export const renderInApp = (ui) => render(<Words.Provider value={{ more: 'Show more' }}>{ui}</Words.Provider>);
`,
    'src/words.test.js':
      "import { expect, test } from 'vitest';\nimport { Words } from './words';\ntest('exists', () => expect(Words).toBeDefined());\n",
  });
  project.change({
    'src/Details.jsx': `import { useContext, useState } from 'react';
import { Words } from './words';
export function Details({ title, onOpen }) {
  const [open, setOpen] = useState(false);
  const words = useContext(Words);
  const show = () => {
    setOpen(true);
    onOpen(title);
  };
  return open ? <h2>{title}</h2> : <button onClick={show}>{words.more}</button>;
}
`,
  });
  const text = await propose(project);
  expect(text).toContain('renderInApp(<Details');
  expect(text).toContain("fireEvent.click(screen.getByRole('button', { name: 'Show more' }));");
  expect(await failsWith(project, 'src/Details.jsx', ['onOpen(title)', 'onOpen()'])).toBe(true);
});

test('a class component that was compiled to a function is rendered, with few props, and never used while disabled', async () => {
  const project = await createProject(manifestWith({ ...REACT, 'prop-types': '15.8.1' }), {});
  project.change({
    'src/Consent.js': `import Types from 'prop-types';
import React from 'react';
export var Consent = (function (Base) {
  function Consent(props) {
    Base.call(this, props);
  }
  Consent.prototype = Object.create(Base.prototype);
  Consent.prototype.render = function () {
    var _this = this;
    var onChange = function () {
      _this.props.onAgree('terms');
    };
    return React.createElement('input', { type: 'checkbox', id: this.props.id, disabled: this.props.locked, onChange });
  };
  return Consent;
})(React.Component);
Consent.propTypes = { id: Types.string, locked: Types.bool, onAgree: Types.func.isRequired };
`,
  });
  const text = await propose(project);
  const clicking = text.split(/^\s*(?:test|it)\(/m).filter((each) => each.includes('fireEvent.click'));
  expect(text).not.toContain('new Consent');
  expect(clicking).not.toContainEqual(expect.stringMatching(/locked: true|\bid:/));
  expect(await failsWith(project, 'src/Consent.js', ["onAgree('terms')", 'onAgree()'])).toBe(true);
});

test('a route is tested through supertest, after the request that makes what it reads', async () => {
  const project = await createProject(manifestWith({ express: '4.21.2', supertest: '7.1.4' }), {});
  project.change({
    'src/app.js': `import express from 'express';
export function createApp() {
  const app = express().use(express.json());
  const seats = new Map();
  app.post('/seats', (request, response) => {
    if (request.body.row > 30) return response.status(422).json({ error: 'no such row' });
    seats.set('s1', request.body.row);
    response.status(201).json({ id: 's1' });
  });
  app.get('/seats/:id', (request, response) => {
    if (!seats.has(request.params.id)) return response.sendStatus(404);
    response.json({ row: seats.get(request.params.id) });
  });
  return app;
}
`,
  });
  const text = await propose(project);
  expect(text).toContain("const created = await request(app).post('/seats')");
  expect(text).not.toContain('typeof createApp()');
  expect(await failsWith(project, 'src/app.js', ['row > 30', 'row >= 30'])).toBe(true);
});
