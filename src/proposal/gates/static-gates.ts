import type { Gate } from '../gate.js';
import { blame } from '../static/blame.js';
import type { StaticGateName } from '../static/static-checks.js';

function staticGate(name: StaticGateName): Gate {
  return {
    name,
    cost: 'runs',
    async check(trial) {
      const results = await trial.staticResults();
      const result = results.find((each) => each.name === name);
      if (!result) throw new Error(`The static checks have no ${name} result`);
      const { verdict, detail, hasNoTool, problems } = result;
      return { verdict, detail, hasNoTool, faults: blame(trial.draft, problems) };
    },
  };
}

/** The repository's type check finds nothing that it did not find before. */
export const typecheck = staticGate('typecheck');
/** The same for its linter. */
export const lint = staticGate('lint');
