import { grade } from '../findings/grade.ts';
import { describePrevented, preventionOf } from '../findings/prevented.ts';
import { describeRun } from '../findings/run.ts';
import { MOST_CHANGES } from '../findings/shown.ts';
import { accountOf, distinctLosses, type Tallies, type Tally } from '../findings/tally.ts';
import { enumerate } from '../findings/wording.ts';
import { restore } from '../fixes/restore.ts';
import { isKnown } from '../history/author.ts';
import type { JsonObject } from '../json/value.ts';
import type { Finding } from '../model/finding.ts';
import { bugId } from '../model/identity.ts';
import { formatParty } from '../model/party.ts';
import type { Place } from '../model/write.ts';
import { formatNumber, formatTime } from '../text/format.ts';

/** What else has happened, besides the write that the account tells of, and what the finding has no room for. */
function sequelOf(tally: Tally): string[] {
  const { run, stands, destroyed = [], harm, lossCount = 0, overflows } = tally;
  const { explanation, changes } = accountOf(tally);
  const isTold = (path: string): boolean =>
    explanation.includes(path) || changes.some((one) => path.startsWith(one.path) || one.path.startsWith(path));
  const earlier = run.count > 1 ? destroyed.map(({ path }) => path).filter((path) => !isTold(path)) : [];
  return [
    lossCount > MOST_CHANGES && `The write hit ${formatNumber(lossCount)} fields; ${MOST_CHANGES} are shown.`,
    overflows && 'It has more victims or losses than are listed.',
    run.count > 1 && `It happened ${describeRun(run)}.`,
    earlier.length > 0 && `Other writes of it hit ${enumerate(earlier)}.`,
    !stands && describeEnd(tally),
    harm && describeHarm(harm),
  ].filter((sentence) => typeof sentence === 'string');
}

function describeEnd(tally: Tally): string {
  if (tally.losses?.length !== 0)
    return tally.orphaned ? 'The object has since been deleted.' : 'That has since stopped.';
  const isPlanted = accountOf(tally).reason === 'planted';
  return isPlanted ? 'The probe undid that itself, which mends nothing.' : 'It has since been written again.';
}

function describeHarm({ time, by, leftBehind }: NonNullable<Finding['harm']>): string {
  const deleted = isKnown(by) ? `was deleted by ${formatParty(by)} at` : 'was gone by';
  const places = leftBehind.map(({ path, before }) => `${before} (${path})`);
  const left = places.length > 0 ? ` Probably left behind: ${enumerate(places)}.` : '';
  return `The object ${deleted} ${formatTime(time)}, and went without that finalizer's clean-up.${left}`;
}

/** A fight takes the place of the single findings whose every overwrite is one of its moves. */
const replaces = (fight: Tally, { rule, overwritten = [] }: Tally): boolean =>
  rule !== 'field-fight' && overwritten.length > 0 && overwritten.every((key) => fight.overwritten?.includes(key));

/** Turns one history's tallies into findings, each incident once. `current` is the object, unless it is gone. */
export function conclude(
  tallies: Tallies,
  place: Place,
  current: JsonObject | undefined,
  idOf: (tally: Tally) => string,
): Finding[] {
  const fights = tallies.filter(({ rule }) => rule === 'field-fight');
  const hasComeTrue = (warning: Tally): boolean =>
    warning.rule === 'unguarded-list-patch' &&
    tallies.some((other) => other !== warning && other.parties === warning.parties && other.path === warning.path);
  const told = tallies.filter((tally) => !fights.some((fight) => replaces(fight, tally)) && !hasComeTrue(tally));

  return told.map((tally) => {
    const { rule, path, actor, victims, run, stands, losses = [], orphaned, harm } = tally;
    const { title, explanation, changes, patchType, evidence, fix, lists, reason } = accountOf(tally);
    const damage = { rule, object: place.object, actor, subresource: evidence.subresource, before: lists, losses };
    const singles = fights.includes(tally) ? tallies.filter((other) => replaces(tally, other)) : undefined;
    const graded = grade(tally, singles);
    const { prevented, ...policy } = preventionOf(tally, singles ?? [], graded);
    const supersedes = singles?.map((one) => ({ id: idOf(one), rule: one.rule, actor: one.actor, path: one.path }));
    return {
      id: idOf(tally),
      bug: bugId(rule, actor, place.object),
      rule,
      ...graded,
      ...place,
      path,
      actor,
      victims,
      patchType,
      changes,
      losses: distinctLosses([tally, ...(singles ?? [])].flatMap(({ destroyed = [] }) => destroyed)),
      title,
      explanation: [explanation, ...sequelOf(tally), ...(prevented ? [describePrevented(prevented)] : [])].join(' '),
      fix: { ...fix, ...restore({ ...damage, current: orphaned ? undefined : current }), ...policy },
      evidence,
      stands,
      ...(reason && { reason }),
      ...(orphaned && { objectDeleted: true }),
      ...(harm && { harm }),
      ...(prevented && { prevented }),
      ...(supersedes && { supersedes }),
      ...run,
    };
  });
}
