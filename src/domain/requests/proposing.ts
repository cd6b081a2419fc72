import { z } from 'zod';
import { layerFields } from './layer.js';
import { baseField, pathsField, percentSchema, searchFields } from './shared.js';

export const coverRequest = z.object({
  command: z.literal('cover'),
  ...pathsField,
  ...baseField,
  ...searchFields,
  ...layerFields,
  target: percentSchema.optional(),
  strengthen: z.boolean().optional(),
  behavior: z.string().trim().min(1).max(2000).optional(),
});

/** Numbers as people type them: `1,3` or `1 3`. */
const numbersSchema = z.preprocess(
  (value) =>
    typeof value === 'string'
      ? value
          .split(/[\s,]+/)
          .filter(Boolean)
          .map(Number)
      : value,
  z.array(z.int('expected test numbers, such as 1,3').positive()).min(1, 'expected test numbers, such as 1,3'),
);

export const approveRequest = z.object({
  command: z.literal('approve'),
  branch: z.string().optional(),
  tests: numbersSchema.optional(),
});
