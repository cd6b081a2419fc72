/** The parts of a Playwright config that Assayer reads or changes. */
export interface PlaywrightUse {
  baseURL?: string;
  browserName?: string;
  defaultBrowserType?: string;
  actionTimeout?: number;
  launchOptions?: { executablePath?: string; args?: string[] };
  [option: string]: unknown;
}

export type Patterns = string | RegExp | (string | RegExp)[];

export interface PlaywrightProject {
  name?: string;
  testDir?: string;
  testMatch?: Patterns;
  testIgnore?: Patterns;
  dependencies?: string[];
  teardown?: string;
  expect?: { timeout?: number };
  use?: PlaywrightUse;
  [option: string]: unknown;
}

export interface WebServer {
  url?: string;
  port?: number;
  [option: string]: unknown;
}

export interface PlaywrightConfig extends PlaywrightProject {
  reporter?: string | unknown[];
  projects?: PlaywrightProject[];
  webServer?: WebServer | WebServer[];
  default?: PlaywrightConfig;
}
