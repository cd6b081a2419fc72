import { z } from 'zod';
import { jobFields } from '../../domain/request-fields.js';

export const requestSchema = z.object({ command: z.literal('doctor'), ...jobFields });
export type DoctorRequest = z.infer<typeof requestSchema>;
