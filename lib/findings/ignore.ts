// What an entry of `ignore` covers. It takes parties, kinds and paths in any form in which a report shows them.

import { namesObject } from '../kubernetes/object-name.ts';
import { namesParty } from '../kubernetes/party-names.ts';
import type { Finding } from '../model/finding.ts';
import { fits, type Selector } from '../model/selector.ts';

/** A finding, or as much of one as is known. */
export type Ignorable = Pick<Finding, 'rule' | 'cluster' | 'object' | 'path' | 'actor'> &
  Partial<Pick<Finding, 'victims' | 'changes' | 'supersedes'>>;

/** For each finding that was left out, the places in the list of the entries that cover it. */
export type Ignored = number[][];

/** A title shows the last two steps of a path. One that starts at the top of the object is no such end. */
const END_OF_PATH = /^(?!(metadata|spec|status|data|stringData|binaryData)\b)\w+[.[]/;

/** A fight is covered along with any of the single findings that it replaces. */
export function ignores(entry: Selector, finding: Ignorable): boolean {
  return covers(entry, finding) || (finding.supersedes ?? []).some((one) => covers(entry, { ...finding, ...one }));
}

function covers({ actor, object, path, ...rest }: Selector, finding: Ignorable): boolean {
  // Which side of a fight is its actor is a matter of timing.
  const blamed = [finding.actor, ...(finding.rule === 'field-fight' ? (finding.victims ?? []) : [])];
  if (!fits(rest, finding) || !namesObject(object, finding.object)) return false;
  if (actor !== undefined && !blamed.some((party) => namesParty(actor, party))) return false;
  return (
    path === undefined || fits({ path }, finding) || (END_OF_PATH.test(path) && fits({ path: `*.${path}` }, finding))
  );
}

/** The entries, and what they have left out of one history. */
export class IgnoreList {
  readonly #left = new Map<string, Set<number>>();

  constructor(private readonly entries: Selector[]) {}

  covers(finding: Ignorable): boolean {
    return this.entries.some((entry) => ignores(entry, finding));
  }

  /** Counts a finding that is left out, once for each `key`. It may be given as the parts that are covered. */
  count(key: string, parts: Ignorable[]): void {
    const places = this.entries.flatMap((entry, i) => (parts.some((part) => ignores(entry, part)) ? i : []));
    this.#left.set(key, new Set([...(this.#left.get(key) ?? []), ...places]));
  }

  hasCounted(key: string): boolean {
    return this.#left.has(key);
  }

  ignored(): Ignored {
    return [...this.#left.values()].map((places) => [...places]);
  }
}
