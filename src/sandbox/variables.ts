/** These variables, each set to nothing. */
export function blanked(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, '']));
}
