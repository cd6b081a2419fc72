import { z } from 'zod';

const patternSchema = z
  .string()
  .overwrite((pattern) =>
    pattern
      .trim()
      .replaceAll('\\', '/')
      .replace(/^\.?\/|\/(\*\*)?$/g, '')
      .replace(/\{(module|layer)\}/g, '<$1>'),
  )
  .refine(
    (pattern) => ['<module>', '<layer>'].every((mark) => pattern.split(mark).length === 2),
    'expected a path with <module> and <layer> once each, such as src/<module>/<layer>',
  );

export const proposalSettings = {
  layerPattern: patternSchema
    .default('src/modules/<module>/<layer>')
    .describe("Where a module's layer is, from the repository's root or from a suite's folder."),
};
