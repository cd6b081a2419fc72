// The parts of the DOM and of Testing Library that the harness uses. Both come from the repository's own packages.

export interface Element {
  tagName: string;
  textContent: string | null;
  innerHTML: string;
  type?: string;
  value?: string;
  checked?: boolean;
  disabled?: boolean;
  labels?: Iterable<Element> | null;
  options?: Iterable<Element>;
  form?: Element | null;
  childNodes: Iterable<{ nodeType: number; textContent: string | null }>;
  getAttribute(name: string): string | null;
  getAttributeNames(): string[];
  querySelectorAll(selector: string): Iterable<Element>;
  cloneNode(deep: boolean): Element;
  closest(selector: string): Element | null;
  focus(): void;
}

export interface Window {
  document: { body: Element; title: string; activeElement: Element | null };
  localStorage: { clear(): void };
  sessionStorage: { clear(): void };
  getComputedStyle(element: Element, pseudo?: string): unknown;
  addEventListener(type: string, listener: (event: { error?: unknown; preventDefault(): void }) => void): void;
}

export interface Library {
  act(work: () => unknown): PromiseLike<unknown>;
  cleanup(): void;
  fireEvent: Record<string, (element: Element, init?: object) => boolean>;
  getRoles(container: Element, options: { hidden: boolean }): Record<string, Element[]>;
  queryAllByRole(
    container: Element,
    role: string,
    options: { name(name: string, element: Element): boolean },
  ): Element[];
}

export const currentWindow = (): Window => Reflect.get(globalThis, 'window');
