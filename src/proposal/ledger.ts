import type { Candidate, Rejection } from '../domain/candidate.js';
import type { Outcome } from '../domain/report.js';
import type { Funnel } from '../domain/reports/proposal.js';

const keyOf = ({ subject, group, code }: Candidate): string => `${subject}\0${group}\0${code}`;

/** What became of every candidate. */
export class Ledger {
  readonly rejections: Rejection[] = [];
  readonly #recorded = new Set<string>();

  /** Records the rejections, and returns the candidates that are left. */
  drop(candidates: readonly Candidate[], rejections: readonly Rejection[]): Candidate[] {
    const dropped = new Set<string>();
    for (const rejection of rejections) {
      const key = keyOf(rejection.candidate);
      // A model that is asked the same again answers from the cache, and has then written nothing new.
      const fault = `${rejection.gate}\0${key}`;
      if (!dropped.has(key) && !this.#recorded.has(fault)) {
        this.rejections.push(rejection);
        this.#recorded.add(fault);
      }
      dropped.add(key);
    }
    return candidates.filter((candidate) => !dropped.has(keyOf(candidate)));
  }

  report(kept: readonly Candidate[]): Pick<Outcome, 'funnel' | 'withheld'> {
    const all = [...kept, ...this.rejections.map(({ candidate }) => candidate)];
    const funnel = [...new Set(all.map(({ author }) => author))].map((author): Funnel => {
      let left = all.filter((candidate) => candidate.author === author).length;
      const past = (...gates: Rejection['gate'][]): number => {
        left -= this.rejections.filter(
          ({ candidate, gate }) => candidate.author === author && gates.includes(gate),
        ).length;
        return left;
      };
      return {
        author: author ?? 'requirements',
        written: past(),
        built: past('builds'),
        passed: past('passes', 'contained'),
        stable: past('stable'),
        useful: past('useful'),
        verified: past('verified', 'typecheck', 'lint'),
      };
    });
    const withheld = this.rejections.map(({ candidate, gate, reason }) => ({
      file: candidate.subject,
      name: `${candidate.group} > ${candidate.name}`,
      gate,
      reason,
    }));
    return { funnel, withheld };
  }
}

/** Without repeats, which two authors may have written alike. */
export function distinct(candidates: readonly Candidate[], earlier: readonly Candidate[] = []): Candidate[] {
  const seen = new Set(earlier.map(keyOf));
  return candidates.filter((candidate) => !seen.has(keyOf(candidate)) && seen.add(keyOf(candidate)));
}

export function isSame(one: Candidate, other: Candidate): boolean {
  return keyOf(one) === keyOf(other);
}
