import { renderDocument, renderNotice } from './document.js';
import { type Content, html } from './html.js';
import { code } from './parts.js';

export interface SetupAnswers {
  url: string;
  organization: string;
  name: string;
}

export function renderSetupForm(state: string, answers: SetupAnswers, problem?: string): string {
  const field = (name: keyof SetupAnswers, label: string, help: string): Content =>
    html`<label>${label}<small>${help}</small><input name="${name}" value="${answers[name]}"></label>`;
  return renderDocument(
    'Register the App',
    html`<p class="muted">Assayer</p><h1>Register the App</h1>
    <p>GitHub will ask you to confirm, then send you back here. The credentials are saved on the machine that runs ${code('assayer setup')}.</p>
    ${problem && html`<pre role="alert">${problem}</pre>`}
    <form action="/manifest"><input type="hidden" name="state" value="${state}">
    ${field('url', 'Public address', 'Where GitHub and your team will reach the server, such as https://assayer.example.com')}
    ${field('organization', 'Organization', 'The App will work only on its repositories. Leave it empty for your own account.')}
    ${field('name', 'Name', 'Shown on checks and comments. It must be unique on GitHub, and you can change it there.')}
    <button>Continue to GitHub</button></form>`,
  );
}

/** GitHub takes a manifest only as a form that the user's own browser posts. */
export function renderManifestForm(action: string, manifest: object): string {
  return renderDocument(
    'Continue to GitHub',
    html`<form method="post" action="${action}" data-send>
    <input type="hidden" name="manifest" value="${JSON.stringify(manifest)}"><button>Continue to GitHub</button></form>`,
  );
}

export function renderSetupDone(file: string, installUrl: string): string {
  return renderNotice(
    'The App is registered',
    html`Its credentials are in ${code(file)}. Start it with ${code('assayer serve')}, then <a href="${installUrl}">install it on your repositories</a>.`,
  );
}
