import { z } from 'zod';
import { layerFields } from './layer.js';
import { baseField, pathsField } from './shared.js';

export const checkRequest = z.object({
  command: z.literal('check'),
  ...baseField,
  all: z.boolean().default(false),
  failFast: z.boolean().default(false),
});

export const gapsRequest = z.object({ command: z.literal('gaps'), ...pathsField, ...layerFields });

export const doctorRequest = z.object({ command: z.literal('doctor') });
