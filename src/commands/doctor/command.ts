import type { JobCommand } from '../command.js';
import type { DoctorRequest } from './request.js';

export const DOCTOR: JobCommand<DoctorRequest> = {
  name: 'doctor',
  description: 'Say what was detected, what is missing, and what to do',
  options: [],
  commentWord: 'help',
  loadSchema: () => import('./request.js'),
  async run(_request, { basics }) {
    const { doctor } = await import('./doctor.js');
    return doctor(basics);
  },
};
