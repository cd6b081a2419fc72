import type { RedSummary } from './reports/browser.js';
import { plural } from './words.js';

export function redCounts({ criteria, api, e2e, notUnderstood }: RedSummary['counts']): string {
  const parts = [
    plural(api, 'API test'),
    plural(e2e, 'end-to-end test'),
    ...(notUnderstood > 0 ? [`${notUnderstood} not understood`] : []),
  ];
  return `${plural(criteria, 'criterion', 'criteria')}: ${parts.join(', ')}.`;
}

export function redTimes({ api, e2e, total, inTurn }: NonNullable<RedSummary['seconds']>): string {
  const sides = [api !== undefined && `API ${api} s`, e2e !== undefined && `end-to-end ${e2e} s`].filter(Boolean);
  return `Written and run: ${sides.join(', ')}. In all ${total} s; in turn, ${inTurn} s.`;
}
