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
});

export const approveRequest = z.object({ command: z.literal('approve'), branch: z.string().optional() });
