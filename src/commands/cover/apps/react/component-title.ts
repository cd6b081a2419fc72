import type { Value } from '../../../../domain/search/program.js';
import type { Deed } from '../../../../domain/search/scene.js';
import { sentence } from '../../search/value-words.js';
import { entriesOf, inWords, itemsOf, type Take, type Title } from '../take.js';
import { notesOf } from './claims.js';
import type { Claim } from './page-code.js';
import { allWords, claimWords, deedWords, unchangedWords } from './page-words.js';

function propWords(name: string, value: Value | undefined): string | undefined {
  if (value?.kind === 'array' && value.items.length > 0) return `${value.items.length} ${name}`;
  const said = inWords(value);
  if (said === 'true') return name;
  return said === 'empty' ? `no ${name}` : said && `${name} ${said}`;
}

/** The props in which a test differs from the plainest one, as "with max 1". */
function givenOf(take: Take, plainest: Take | undefined): string | undefined {
  const usual = entriesOf(plainest?.args[0]);
  const words = [...entriesOf(take.args[0])].flatMap(([name, value]) => {
    const said = propWords(name, value);
    return said && said !== propWords(name, usual.get(name)) ? [said] : [];
  });
  return words.length > 0 ? `with ${words.slice(0, 2).join(' and ')}` : undefined;
}

function afterOf(deeds: readonly Deed[], effect: string | undefined): string | undefined {
  const last = deeds.at(-1);
  if (!last) return undefined;
  const repeats = deeds.filter((deed) => deedWords(deed) === deedWords(last)).length;
  return sentence('after', deedWords(last, effect), repeats === 2 && 'twice', repeats > 2 && `${repeats} times`);
}

/** Call it once the checks are written, which gives the spies their names. */
export function titleOf(take: Take, all: readonly Take[], claims: readonly Claim[], deeds: readonly Deed[]): Title {
  const [[claim], acts] = [claims, deeds.length > 0];
  const shown = claim && (!acts && take === all[0] ? allWords(claims) : claimWords(claim));
  const called = take.callInWords(true) ?? take.callInWords(false);
  const leavesPage = acts && itemsOf(notesOf(take).get('changed')).length === 0;
  const effect = leavesPage ? (called ?? (claim && unchangedWords(claim))) : (shown ?? called);
  const after = afterOf(deeds, effect);
  const isPending = entriesOf(take.args[1]).has('pending');
  const given = givenOf(take, all[0]);
  const when = isPending ? 'while it waits' : take === all[0] ? undefined : take.when;
  return {
    name: sentence(effect, after, after ? isPending && when : (when ?? given)),
    fuller: sentence(effect, after, (after ? when : undefined) ?? given ?? when),
    scenario:
      claim?.query?.match === 'alert' && claim.exists
        ? 'error'
        : /exactly|equals|empty/.test(when ?? '')
          ? 'edge'
          : 'happy',
  };
}
