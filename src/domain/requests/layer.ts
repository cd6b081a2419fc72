import { z } from 'zod';

export const layerFields = {
  module: z.string().optional(),
  layer: z.string().optional(),
  playbook: z.string().optional(),
  strategy: z.string().optional(),
  only: z.enum(['all', 'untested', 'partial']).optional(),
};
