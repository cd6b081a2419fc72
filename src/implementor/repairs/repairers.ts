import { healer } from '../browser/healer.js';
import type { Repairer } from './repairer.js';

/** In the order that they are asked: the cheapest and surest first. */
export const REPAIRERS: readonly Repairer[] = [healer];
