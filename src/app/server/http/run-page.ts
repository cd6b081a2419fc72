import type { SqlRuns } from '../../../store/sql-runs.js';
import type { Route } from './listen.js';

export function runPageRoute(_runs: SqlRuns): Route {
  return () => undefined;
}
