/** The parts of a Playwright config that Assayer reads or changes. */
export interface Use {
  baseURL?: string;
  browserName?: string;
  defaultBrowserType?: string;
  actionTimeout?: number;
  launchOptions?: { executablePath?: string; args?: string[] };
  [option: string]: unknown;
}

export type Patterns = string | RegExp | (string | RegExp)[];

export interface Project {
  name?: string;
  testDir?: string;
  testMatch?: Patterns;
  testIgnore?: Patterns;
  dependencies?: string[];
  teardown?: string;
  expect?: { timeout?: number };
  use?: Use;
  [option: string]: unknown;
}

export interface WebServer {
  url?: string;
  port?: number;
  [option: string]: unknown;
}

export interface Config extends Project {
  reporter?: string | unknown[];
  projects?: Project[];
  webServer?: WebServer | WebServer[];
  default?: Config;
}
