import type { Finding } from '../domain/reports/verification.js';
import { definitionAt, definitionsOf } from '../requirements/definitions.js';
import { compareVersions, type Difference } from '../search/questions.js';
import { type ParsedSource, parseSource, walk } from '../source/ast.js';
import { isCode } from '../source/file-kind.js';
import { keyName } from '../source/syntax.js';
import type { Change } from '../workspace/change.js';
import type { JobContext } from '../workspace/job-context.js';
import { shareOf } from './call-setup.js';
import { isCrash, isLegible, makeFinding, outcomeWords, span, thrownIn } from './finding.js';
import { type JudgedFile, lineToReport, touches } from './subject.js';
import { searchEach, type VerifierRun } from './verifier-run.js';
import { addedCode } from './weak-tests/findings.js';

const KEEPING_TITLE =
  /^\W*(?:refactor\w*|perf|style|clean ?-?up|tidy|simplif\w+|renam\w+|extract|inline|reformat|moderni[sz]e|optimi[sz]e|speed up|dedup\w*)\b(?!(?:\([^)]*\))?!)|^chore(?:\([^)]*\))?: *(?:refactor|clean|tidy|simplif|renam)/i;
const KEEPING_WORDS =
  /\b(?:no|without(?: any)?) (?:functional|behaviou?r(?:al)?|logic|user-facing) changes?\b|\bno changes? (?:in|to) behaviou?r\b|\bbehaviou?r (?:is |stays |remains )?(?:unchanged|the same|preserved)\b|\bpure refactor|\bNFC\b/i;

/** The words by which a title and its body claim to keep behavior. */
export function keepingClaim(title: string, body: string): string | undefined {
  if (/\bBREAKING[ -]CHANGE\b/.test(body)) return undefined;
  // A template's comments and unticked boxes claim nothing.
  const said = `${title}\n${body}`.replace(/<!--[\s\S]*?-->|^\s*[-*] \[ \].*/gm, '');
  return KEEPING_TITLE.test(title) && !/\b(?:and|&) (?:fix|add|support)/i.test(title)
    ? title
    : KEEPING_WORDS.exec(said)?.[0];
}

/** The pull request's claim, or that of the commits which touch a file, if they all make one. */
async function claimFor(
  { job, repository, head }: JobContext,
  { base }: Change,
  file: string,
): Promise<string | undefined> {
  const stated = job.pullRequest && keepingClaim(job.pullRequest.title, job.pullRequest.body);
  if (stated) return stated;
  // No message speaks for uncommitted edits.
  if ((await repository.tryGit(['rev-parse', `${head.commit}:${file}`]))?.trim() !== head.files.get(file)?.blob)
    return undefined;
  const log = await repository.git([
    'log',
    '--no-merges',
    '-z',
    '--format=%s%n%b',
    `${base.commit}..${head.commit}`,
    '--',
    `:(literal,top)${file}`,
  ]);
  const claims = log
    .split('\0')
    .filter((message) => message.trim() !== '')
    .map((message) => keepingClaim(message.split('\n')[0] ?? '', message));
  return claims.every(Boolean) ? claims[0] : undefined;
}

/** Whether test code expects a throw from this function, or with this message or a telling part of it. */
export function expectsThrow(testCode: string, name: string, message: string): boolean {
  const quoted = [...testCode.matchAll(/(?:throw|reject)\w*\(\s*(['"`/])(.{8,}?)\1/gi)].map(([, , text = '']) => text);
  const isNamed = [name.split('.').at(-1), message].some((word) => word && testCode.includes(word));
  return /throw|reject/i.test(testCode) && (isNamed || quoted.some((text) => message.includes(text)));
}

/** The author threw on purpose, and said so in a doc comment or a test. */
function isAnnounced(
  { source, definitions }: JudgedFile,
  { after, line, name }: Difference,
  newTestCode: string,
): boolean {
  if (isCrash(after)) return false;
  const start = definitionAt(definitions, line)?.start ?? 0;
  const comment = source.comments.find(({ end }) => end <= start && source.text.slice(end, start).trim() === '');
  return expectsThrow(newTestCode, name, thrownIn(after)?.message ?? '') || comment?.value.includes('@throws') === true;
}

/** In untyped code, an argument of a wrong type may have passed by luck. That matters only if a check of types was dropped. */
function isMisuse({ source }: JudgedFile, { before, after }: Difference, oldText: string): boolean {
  const typeChecks = (text: string): number => text.match(/\b(?:typeof|instanceof|isArray)\b/g)?.length ?? 0;
  const wasIgnored = before === 'undefined' && isCrash(after);
  const isWrongType =
    wasIgnored ||
    /is not (?:a function|iterable)|^Cannot (?:use 'in'|create property|convert a)/.test(
      thrownIn(after)?.message ?? '',
    );
  return (
    isWrongType &&
    /\.[cm]?jsx?$/.test(source.path) &&
    !/@param\s*\{/.test(source.text) &&
    typeChecks(source.text) >= typeChecks(oldText)
  );
}

function propertiesReadIn({ program }: ParsedSource): Set<string | undefined> {
  const names = new Set<string | undefined>();
  walk(program, (node, parent) => {
    if (node.type === 'MemberExpression') names.add(keyName(node.property, node.computed));
    if (node.type === 'Property' && parent?.type === 'ObjectPattern') names.add(keyName(node.key, node.computed));
  });
  return names;
}

/** No caller of the old code passes a callback that only the new code reads. */
export function usesNewCallback(call: string, oldText: string, source: ParsedSource): boolean {
  const keys = [...call.matchAll(/[{,] (\w+): \([^()]*\) =>/g)].map(([, key]) => key);
  if (keys.length === 0) return false;
  const [before, now] = [propertiesReadIn(parseSource(source.path, oldText)), propertiesReadIn(source)];
  return keys.some((key) => now.has(key) && !before.has(key));
}

function behaviorFinding(
  subject: JudgedFile,
  { name, line, call, before, after }: Difference,
  claim: string | undefined,
): Finding {
  const definition = definitionAt(subject.definitions, line) ?? { line, endLine: line };
  // The difference may come from a helper, whose lines are the ones in the diff.
  const place = touches(subject, definition.line, definition.endLine)
    ? lineToReport(subject, definition)
    : ([...(subject.lines ?? [])][0] ?? line);
  const why = claim === undefined ? '' : ` The change says "${claim}".`;
  const message = `${span(call)} ${outcomeWords(before, 'past')} before this change, and now ${outcomeWords(after, 'present')}.${why}`;
  const reproduce = `${call};\n// before: ${before}\n// now:    ${after}`;
  return makeFinding({ kind: 'behavior-change', file: subject.source.path, line: place, message, reproduce }, [name]);
}

export async function earlierTexts({ repository }: JobContext, { base, files }: Change): Promise<Map<string, string>> {
  const known = files.filter(({ status, path }) => status !== 'added' && isCode(path));
  const texts = await repository.readTexts(
    base,
    known.map(({ oldPath }) => oldPath),
  );
  return new Map(known.map(({ path, oldPath }) => [path, texts.get(oldPath) ?? '']));
}

/** False where the judged lines only add functions, which can change nothing that was there. */
export function altersOldCode(
  { source, definitions, lines }: JudgedFile,
  earlier: ReadonlyMap<string, string>,
): boolean {
  const oldText = earlier.get(source.path);
  if (oldText === undefined) return false;
  const oldNames = new Set(definitionsOf(parseSource(source.path, oldText)).map(({ name }) => name));
  const isNew = (line: number): boolean => {
    const outermost = definitions.find((each) => each.line <= line && line <= each.endLine);
    return outermost !== undefined && !oldNames.has(outermost.name);
  };
  const text = source.text.split('\n');
  return [...(lines ?? [])].some((line) => !isNew(line) && !/^\s*(?:$|\/[/*]|\*)/.test(text[line - 1] ?? ''));
}

/** Calls whose result the change altered, where it claims to keep behavior or a value became a throw. */
export async function behaviorFindings(verifierRun: VerifierRun): Promise<Finding[]> {
  const { context, change, earlier, tests } = verifierRun;
  if (!change) return [];
  const newTestCode = addedCode(change, tests);
  const subjects = verifierRun.subjects.filter((subject) => altersOldCode(subject, earlier));
  const plan = {
    step: 'Comparing with the base',
    subjects,
    deadline: shareOf(verifierRun.deadline, 0.25),
    sharePerFile: 0.06,
    isOpenEnded: true,
  };
  return searchEach(verifierRun, plan, async (subject, asking) => {
    const claim = await claimFor(context, change, subject.source.path);
    const lines = [...(subject.lines ?? [])];
    const differences = await compareVersions({ ...asking, lines }, earlier, { onlyNewThrows: claim === undefined });
    const matters = (difference: Difference): boolean => {
      const { before, after } = difference;
      const oldText = earlier.get(subject.source.path) ?? '';
      if (isMisuse(subject, difference, oldText)) return false;
      if (claim === undefined && usesNewCallback(difference.call, oldText, subject.source)) return false;
      // A new option that calls back is no fault, though the callback that search made up may throw.
      if (claim === undefined && difference.call.includes('throw ')) return false;
      if (thrownIn(before))
        return claim !== undefined && !isCrash(before) && thrownIn(before)?.type !== thrownIn(after)?.type;
      return claim !== undefined || (thrownIn(after) !== undefined && !isAnnounced(subject, difference, newTestCode));
    };
    return differences
      .filter(isLegible)
      .filter(matters)
      .map((difference) => behaviorFinding(subject, difference, claim));
  });
}
