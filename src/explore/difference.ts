import type { Observation, Outcome, Value } from '../domain/search/program.js';
import type { RawDifference } from '../domain/search/protocol.js';
import { fits, outcomeFits } from '../probe/explore/compare.js';
import { usedSteps } from '../probe/explore/values.js';
import { moduleName } from './analysis/signatures.js';
import { type Naming, printCall, printDate, printMember, printPrimitive, printReply, printValue } from './print.js';
import type { Subject } from './subject.js';

export interface Difference {
  /** The function, at its first line. */
  name: string;
  line: number;
  /** Statements joined by semicolons. The last is the expression that differs. */
  call: string;
  before: string;
  after: string;
}

function describeOutcome(outcome: Outcome | undefined, naming: Naming): string {
  const { error, value } = outcome ?? {};
  if (error) return `throws ${error.type}${error.message ? `: ${error.message}` : ''}`;
  return value ? printValue(value, naming) : 'undefined';
}

function describeCalls({ calls, changed }: Observation, other: Observation, naming: Naming): string {
  const differs = (values: Value[], others: Value[] = []): boolean =>
    values.length !== others.length || values.some((value, at) => !fits(value, others[at]));
  for (const { fake, count, args } of calls) {
    const twin = other.calls.find((each) => each.fake === fake);
    if (count === twin?.count && !differs(args.flat(), twin.args.flat())) continue;
    const list = args.map((call) => `(${call.map((value) => printValue(value, naming)).join(', ')})`).join(', ');
    return count === 0 ? 'makes no call' : `makes ${count === 1 ? 'a call' : `${count} calls`} with ${list}`;
  }
  return changed[0] ? `changes its argument to ${printValue(changed[0].value, naming)}` : 'changes nothing';
}

export function differenceOf({ program, before, after, callee }: RawDifference, subject: Subject): Difference {
  const first =
    typeof after === 'string'
      ? -1
      : before.outcomes.findIndex((outcome, at) => !outcomeFits(outcome, after.outcomes[at]));
  const steps = first === -1 ? program.steps : program.steps.slice(0, first + 1);
  const used = [...new Set(steps.flatMap(usedSteps))];
  const naming: Naming = {
    export({ file, path: [name = '*', ...members] }) {
      const own = subject.functions.find((each) => each.file === file && each.parent === undefined)?.name;
      const isWhole = name === '*' || name === 'default';
      if (members[0] === 'default') members.shift();
      if (name === '*' && members[0]) return members.reduce((owner, key) => printMember(owner, key));
      return members.reduce(
        (owner, key) => printMember(owner, key),
        isWhole
          ? ([subject.functions[callee ?? -1]?.name, own].find((each) => each && each !== 'default') ??
              moduleName(file))
          : name,
      );
    },
    result: (step) => (used.length === 1 ? 'subject' : `value${used.indexOf(step) + 1}`),
    fake: ({ replies }) => printReply(replies.at(-1), naming),
  };
  const statements = steps.map((step, at) => {
    const args = step.args.map((argument) => printValue(argument, naming));
    if (step.action === 'wait') return `await new Promise((resolve) => setTimeout(resolve, ${args[0]}))`;
    const isOnModule = step.on.kind === 'export' && step.on.path.join() === '*' && step.member !== undefined;
    const call = isOnModule
      ? printCall({ ...step, member: undefined }, step.member ?? '', args)
      : printCall(step, printValue(step.on, naming), args);
    const { awaited, iterated } = before.outcomes[at] ?? {};
    const code = iterated === 'sync' ? `[...${call}]` : awaited ? `await ${call}` : call;
    return used.includes(step.id) ? `const ${naming.result(step.id)} = ${code}` : code;
  });
  const settings = program.world.flatMap(([key, value]) => {
    const [item] = 'items' in value ? value.items : [];
    if (key === 'clock')
      return item?.kind === 'literal' ? [`the time is ${printDate(Number(item.value)).slice(10, -2)}`] : [];
    if (key === 'random') return item ? [`Math.random() gives ${printValue(item, naming)}`] : [];
    const stub = subject.stubs[Number(key.replace('stub:', ''))];
    if (value.kind === 'literal') return [`${key.replace('env:', '')} is ${printPrimitive(value.value)}`];
    return stub && value.kind === 'fake' && value.replies.length > 0
      ? [`${stub.callee.name} is ${printValue(value, naming)}`]
      : [];
  });
  const setting = settings.length > 0 ? `/* ${settings.join(', ').replaceAll('*/', '*\\/')} */ ` : '';
  const side = (observation: Observation, other: Observation | string): string =>
    first === -1 && typeof other !== 'string'
      ? describeCalls(observation, other, naming)
      : describeOutcome(observation.outcomes[steps.length - 1], naming);
  const signature = subject.functions[callee ?? -1];
  return {
    ...{
      name: signature?.name || subject.functions[signature?.parent ?? -1]?.name || 'the module',
      line: signature?.line ?? 1,
    },
    call: setting + statements.join('; '),
    before: side(before, after),
    after:
      typeof after === 'string'
        ? after.replace(/^fails on every input that was tried: /, 'throws TypeError: ')
        : side(after, before),
  };
}
