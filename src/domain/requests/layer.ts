import { z } from 'zod';

export const layerFields = {
  module: z.string().optional(),
  layer: z.string().optional(),
  playbook: z.string().optional(),
  strategy: z.string().optional(),
  scope: z.enum(['business', 'all']).optional(),
  skip: z.string().optional(),
  only: z.enum(['all', 'untested', 'partial']).optional(),
};
export type LayerOptions = z.infer<z.ZodObject<typeof layerFields>>;
