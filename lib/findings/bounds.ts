// What gives way when a history has more findings than it can hold. The worse never goes for the lesser.

import { groupBy } from '../json/group-by.ts';
import { byGrade } from '../model/confidence.ts';
import type { RuleName } from '../model/finding.ts';
import type { Severity } from '../model/severity.ts';
import type { Place } from '../model/write.ts';
import { grade } from './grade.ts';
import { joinRuns, type Run } from './run.ts';
import type { Tallies, Tally } from './tally.ts';

export const MOST_TALLIES = 256;

/** The findings of one rule and severity that one history had no room for. One that returns may count again. */
export interface Dropped extends Omit<Run, 'auditIDs'> {
  rule: RuleName;
  severity: Severity;
}

export type DroppedFindings = Dropped & Place;

/** The lowest grade; then one that is over; then one of the bug that has most; then the longest quiet. */
export function leastOf(tallies: Tallies): Tally {
  const bugs = groupBy(tallies, ({ rule, parties }) => `${rule} ${parties}`);
  const ranked = [...bugs.values()].flatMap((own) => own.map((tally) => ({ tally, siblings: own.length })));
  return ranked.reduce((least, other) => {
    const order =
      byGrade(grade(other.tally), grade(least.tally)) ||
      Number(least.tally.stands) - Number(other.tally.stands) ||
      other.siblings - least.siblings;
    return order > 0 || (order === 0 && other.tally.run.lastSeen < least.tally.run.lastSeen) ? other : least;
  }).tally;
}

export function withDropped(dropped: Dropped[], tally: Tally): Dropped[] {
  const { rule, run } = tally;
  const { severity } = grade(tally);
  const known = dropped.find((some) => some.rule === rule && some.severity === severity);
  const others = dropped.filter((some) => some !== known);
  const { count, firstSeen, lastSeen } = joinRuns(known && { ...known, auditIDs: [] }, { ...run, count: 1 });
  return [...others, { rule, severity, count, firstSeen, lastSeen }];
}

/** At most so many items, taken from each kind in turn, so that many of one kind do not push out another. */
export function someOfEach<T>(items: T[], kindOf: (item: T) => string, most: number): T[] {
  if (items.length <= most) return items;
  return [...groupBy(items, kindOf).values()]
    .flatMap((own) => own.map((item, turn) => ({ item, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, most)
    .map(({ item }) => item);
}
