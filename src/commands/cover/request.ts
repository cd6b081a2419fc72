import { z } from 'zod';
import {
  baseField,
  jobFields,
  layerFields,
  pathsField,
  percentSchema,
  searchFields,
} from '../../domain/request-fields.js';

export const requestSchema = z.object({
  command: z.literal('cover'),
  ...jobFields,
  ...pathsField,
  ...baseField,
  ...searchFields,
  ...layerFields,
  target: percentSchema.optional(),
  strengthen: z.boolean().optional(),
  behavior: z.string().trim().min(1).max(2000).optional(),
});
export type CoverRequest = z.infer<typeof requestSchema>;
