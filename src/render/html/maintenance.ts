import type { Report } from '../../domain/report.js';
import { CAUSES, detailsOf, reachOf, tidyTitle } from '../maintenance.js';
import { type Content, html } from './html.js';
import { badge, block, section, some, table } from './parts.js';
import type { PlaceLink } from './report-sections.js';

export function maintenanceSections({ diagnoses, tidying, withheld = [] }: Report, link: PlaceLink): Content {
  return [
    section(
      'diagnoses',
      'Diagnoses',
      some(
        diagnoses,
        (
          diagnosis,
        ) => html`<article>${badge(diagnosis.cause === 'regression' ? 'bad' : 'warn', CAUSES[diagnosis.cause])}
          ${reachOf(diagnosis)}, such as ${link(diagnosis.example)}<p>${diagnosis.message}</p>
          ${diagnosis.hunks?.map((hunk) => [link(hunk), block(hunk.diff)])}<p class="muted">${detailsOf(diagnosis).join(' ')}</p></article>`,
        50,
      ),
    ),
    section(
      'tidying',
      'Duplication',
      tidying && html`<p>${tidyTitle(tidying, withheld.length)}</p>`,
      table(['Rewrite', 'Files'], tidying?.rewrites, ({ message, files }) => [
        message,
        files.map((file) => html`<div>${link({ file })}</div>`),
      ]),
    ),
  ];
}
