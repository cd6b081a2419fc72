import {
  type Action,
  type BrowserStep,
  type Check,
  isAction,
  type Json,
  type RequestAction,
  UNIQUE,
} from '../domain/browser-steps.js';
import { ID } from '../requirements/steps/read-steps.js';
import { escaped, objectOf, patternFor, quote } from '../test-code/style/code.js';

const STATES = {
  enabled: 'toBeEnabled',
  disabled: 'toBeDisabled',
  checked: 'toBeChecked',
  unchecked: 'not.toBeChecked',
};

/** A text as it stands in a template, with the variable `unique` for its placeholder. */
const inTemplate = (text: string): string =>
  text
    .split(UNIQUE)
    .map((part) => escaped(part, '`'))
    .join(`\${unique}`);

/** Writes one test, step by step. Every text of a step becomes a literal, and none of it code. */
export class TestWriter {
  readonly declarations: string[] = [];
  readonly #statements: string[] = [];
  #email: string | undefined;
  #responses = 0;

  /** `steps` are all that the test will have, as far as they are known. */
  constructor(
    private readonly usesPage: boolean,
    private readonly steps: readonly BrowserStep[] = [],
  ) {}

  /** An expression for a text, with what it needs declared. */
  text(text: string): string {
    if (!text.includes(UNIQUE)) return quote(text);
    const template = this.#template([text]);
    if (this.#email === undefined && /^\S+@\S+$/.test(text)) {
      this.#email = text;
      this.declarations.push(`const email = ${template};`);
    }
    return text === this.#email ? 'email' : template;
  }

  /** Returns the step's statements. `locator` finds its element. */
  add(step: BrowserStep, locator = ''): string[] {
    const statements = this.statementsOf(step, locator);
    this.#statements.push(...statements);
    return statements;
  }

  statementsOf(step: BrowserStep, locator: string): string[] {
    return [isAction(step) ? this.#action(step, locator) : this.#check(step, locator)].flat();
  }

  code(name: string, { skipped = false } = {}): string {
    const paragraphs = this.#statements.map((statement, index) => {
      const isCheck = (text = ''): boolean => /^(await )?expect\b/.test(text);
      const next = this.#statements.slice(index);
      return index > 0 && next.every(isCheck) && !isCheck(this.#statements[index - 1]) ? `\n${statement}` : statement;
    });
    const body = [...this.declarations, ...paragraphs].join('\n');
    const fixture = this.usesPage ? '{ page }' : this.#responses > 0 ? '{ request }' : '';
    return `test${skipped ? '.skip' : ''}(${quote(name)}, async (${fixture}) => {\n${body}\n});`;
  }

  /** A template of these texts, with `gap` as code between them. */
  #template(texts: readonly string[], gap = ''): string {
    if (texts.some((text) => text.includes(UNIQUE)) && this.declarations.length === 0)
      this.declarations.push('const unique = crypto.randomUUID().slice(0, 8);');
    return `\`${texts.map(inTemplate).join(gap)}\``;
  }

  get #response(): string {
    return this.#responses > 1 ? `response${this.#responses}` : 'response';
  }

  #json(value: Json): string {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.#json(item)).join(', ')}]`;
    if (value === null || typeof value !== 'object') return String(value);
    return objectOf(Object.entries(value).map(([key, item]) => [key, this.#json(item)]));
  }

  #request(step: RequestAction): string[] {
    const { method, path, body, headers } = step;
    const after = this.steps.slice(this.steps.indexOf(step) + 1);
    const checks = after.slice(0, after.some(isAction) ? after.findIndex(isAction) : undefined);
    const redirects = checks.some((check) => 'code' in check && check.code >= 300 && check.code < 400);
    const options = objectOf([
      ...(headers ? [['headers', this.#json(headers)] as const] : []),
      ...(body === undefined ? [] : [['data', this.#json(body)] as const]),
      ...(redirects ? [['maxRedirects', '0'] as const] : []),
    ]);
    const takesId = ID.test(path) && !this.#statements.some((statement) => statement.startsWith('const id ='));
    const earlier = takesId ? [`const id = (await ${this.#response}.json()).id;`] : [];
    const address = ID.test(path) ? this.#template(path.split(ID), `\${id}`) : this.text(path);
    const call = `await ${this.usesPage ? 'page.' : ''}request.${method.toLowerCase()}(${address}${options === '{}' ? '' : `, ${options}`});`;
    this.#responses++;
    const isRead = checks.some((check) => !('target' in check || 'to' in check));
    // A request that only sets the scene must have worked for the rest to mean anything.
    const worked = isRead ? [] : [`await expect(${this.#response}).toBeOK();`];
    return [...earlier, `const ${this.#response} = ${call}`, ...worked];
  }

  #action(step: Action, locator: string): string | string[] {
    switch (step.do) {
      case 'open':
        return `await page.goto(${this.text(step.path)});`;
      case 'fill':
        return `await ${locator}.${step.value === '' ? 'clear()' : `fill(${this.text(step.value)})`};`;
      case 'select':
        return `await ${locator}.selectOption(${this.text(step.option)});`;
      case 'tick':
        return `await ${locator}.${step.on ? 'check' : 'uncheck'}();`;
      case 'click':
        return `await ${locator}.click();`;
      case 'press':
        return `await ${locator || 'page.keyboard'}.press(${quote(step.key)});`;
      case 'reload':
        return 'await page.reload();';
      case 'forget':
        return [
          'await page.context().clearCookies();',
          "await page.evaluate('localStorage.clear(); sessionStorage.clear();');",
        ];
      case 'accept-dialog':
        return "page.once('dialog', (dialog) => dialog.accept());";
      case 'open-email-link':
        return `await page.goto(linkIn(await emailTo(${this.text(step.to)}), ${quote(step.path ?? '/')}));`;
      case 'fill-email-code':
        return `await ${locator}.fill(codeIn(await emailTo(${this.text(step.to)})));`;
      case 'request':
        return this.#request(step);
    }
  }

  #address(path: string): string {
    if (!path.includes('*')) return this.text(path);
    // Two stars at the end stand for anything more.
    const isOpen = path.endsWith('**');
    const sourceOf = (text: string): string => (text ? patternFor(text).slice(1, -1) : '');
    const parts = (isOpen ? path.slice(0, -2) : path)
      .split('*')
      .map((part) => part.split(UNIQUE).map(sourceOf).join(UNIQUE));
    const source = parts.join('[^/?#]+') + (isOpen ? '' : '$');
    return path.includes(UNIQUE) ? `new RegExp(${this.#template([source])})` : `/${source || '(?:)'}/`;
  }

  #check(step: Check, locator: string): string | string[] {
    const body = `expect(await ${this.#response}.json())`;
    switch (step.expect) {
      case 'shown':
        if (step.times !== undefined) return `await expect(${locator}).toHaveCount(${step.times});`;
        return /^page\.getByRole\('\w+'\)$/.test(locator) && step.target.name
          ? `await expect(${locator}).toContainText(${this.text(step.target.name)});`
          : `await expect(${locator}).toBeVisible();`;
      case 'gone':
        return `await expect(${locator}).toBeHidden();`;
      case 'address':
        return `await expect(page).toHaveURL(${this.#address(step.path)});`;
      case 'title':
        return `await expect(page).toHaveTitle(${this.text(step.text)});`;
      case 'value':
        return `await expect(${locator}).toHaveValue(${this.text(step.value)});`;
      case 'state':
        return step.state === 'rejected'
          ? [
              `await expect(${locator}).toHaveJSProperty('validity.valid', false);`,
              `await expect(${locator}).toBeFocused();`,
            ]
          : `await expect(${locator}).${STATES[step.state]}();`;
      case 'email':
        return step.subject === undefined
          ? `expect((await emailTo(${this.text(step.to)})).text.trim()).not.toBe('');`
          : `expect((await emailTo(${this.text(step.to)})).subject).toBe(${this.text(step.subject)});`;
      case 'status':
        return `expect(${this.#response}.status()).toBe(${step.code});`;
      case 'property':
        if (step.partly)
          return `${body}.toHaveProperty(${quote(step.path)}, expect.stringContaining(${this.#json(step.value ?? '')}));`;
        return `${body}.toHaveProperty(${quote(step.path)}${step.value === undefined ? '' : `, ${this.#json(step.value)}`});`;
      case 'no-property':
        return `${body}.not.toHaveProperty(${quote(step.path)});`;
      case 'body': {
        const isList = Array.isArray(step.value) && step.value.length > 0 && !step.whole;
        if (isList) return `${body}.toEqual(expect.arrayContaining(${this.#json(step.value)}));`;
        return `${body}.${step.whole || Array.isArray(step.value) ? 'toEqual' : 'toMatchObject'}(${this.#json(step.value)});`;
      }
      case 'body-text':
        return `expect(await ${this.#response}.text()).toContain(${this.text(step.text)});`;
      case 'length':
        return step.path
          ? `${body}.toHaveProperty(${quote(`${step.path}.length`)}, ${step.count});`
          : `${body}.toHaveLength(${step.count});`;
      case 'header':
        return `expect(${this.#response}.headers()).toHaveProperty([${quote(step.name)}], expect.stringContaining(${this.text(step.value)}));`;
    }
  }
}
