import { z } from 'zod';
import { layerFields } from './layer.js';
import { baseField, pathsField, searchFields } from './shared.js';

export const verifyRequest = z.object({
  command: z.literal('verify'),
  ...pathsField,
  ...baseField,
  ...searchFields,
  ...layerFields,
  criteria: z.string().optional(),
});
