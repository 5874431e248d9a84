import type { Restorable } from '../fixes/handback.ts';
import { asVictim } from '../history/author.ts';
import { groupBy } from '../json/group-by.ts';
import { type Change, formatPath, samePath, valueAt } from '../json/path.ts';
import { equal, type JsonObject } from '../json/value.ts';
import type { LostValue } from '../judge/verdict.ts';
import { actorOf } from '../model/actor.ts';
import { byGrade } from '../model/confidence.ts';
import type { Finding, Loss, RuleName } from '../model/finding.ts';
import { partyKey, UNKNOWN } from '../model/party.ts';
import type { Actor, Victim } from '../model/party-schema.ts';
import type { Write } from '../model/write.ts';
import { someOfEach } from './bounds.ts';
import { type Evidence, grade } from './grade.ts';
import { joinRuns, type Run } from './run.ts';

/** The words and evidence of a finding, from its latest write. */
export interface Account
  extends Pick<Finding, 'title' | 'explanation' | 'changes' | 'patchType' | 'evidence' | 'fix' | 'reason'> {
  /** The lists that lost entries, as they were, so that a restore can put each back in its place. */
  lists?: JsonObject;
}

/** What a rule reports of one write. Sightings with the same rule, parties and path make one finding. */
export interface Sighting extends Evidence {
  rule: RuleName;
  /** The actor, or both sides of a fight, as text that stays the same from run to run. */
  parties: string;
  path: string;
  actor: Finding['actor'];
  victims: Victim[];
  run: Run;
  /** Called only for the sighting that ends up being shown. Absent: the earlier account still holds. */
  account?: () => Account;
  /** What to put back. The finding stands until each of these has been written again. */
  losses?: (LostValue & Restorable)[];
  /** Each field with who overwrote it, by which a fight finds the findings that it replaces. */
  overwritten?: string[];
  /** The finding is dropped, not just closed, if its loop ends. */
  provisional?: boolean;
}

export interface Tally extends Omit<Sighting, 'account'> {
  account: Account | (() => Account);
  /** All that its writes destroyed, repaired or not. */
  destroyed?: Loss[];
  /** How many fields the write of the account destroyed. */
  lossCount?: number;
  /** It had more victims or losses than it can list. */
  overflows?: boolean;
  stands: boolean;
  /** The object that it is about has gone. */
  orphaned: boolean;
  prevented?: Finding['prevented'];
}

const MOST_VICTIMS = 10;
const MOST_LOSSES = 100;

/** The findings of one history as they build up. */
export type Tallies = Tally[];

export function record(tallies: Tallies, sighting: Sighting): void {
  const { rule, parties, path } = sighting;
  const index = tallies.findIndex((tally) => tally.rule === rule && tally.parties === parties && tally.path === path);
  const known = tallies[index];
  // The worst occurrence is the one worth showing.
  const isAsBad = !known || byGrade(grade(sighting), grade({ ...known, harm: undefined })) <= 0;
  const shown = !known || (sighting.account && isAsBad) ? sighting : known;
  if (!shown.account) return;
  if (known) tallies.splice(index, 1);
  const [earlier = [], latest = []] = [known?.destroyed, sighting.losses?.map(lossOf)];
  const victims = victimsAfter(known?.victims ?? [], sighting.victims);
  // Those of the worst occurrence come first, if not all fit.
  const destroyed = distinctLosses(shown === sighting ? [...latest, ...earlier] : [...earlier, ...latest]);
  const lost = sighting.losses
    ?.slice(0, MOST_LOSSES)
    .map(({ path, before, after, handback }) => ({ path, before, after, handback }));
  const standing = known?.orphaned ? [] : known?.losses;
  const listed = victims.length > MOST_VICTIMS ? union([], [...shown.victims, ...victims], equal) : victims;
  tallies.push({
    rule,
    severity: shown.severity,
    proof: shown.proof ?? sighting.proof,
    mayBeRelease: sighting.mayBeRelease && (!known || known.mayBeRelease),
    parties,
    path,
    actor: shown.actor,
    victims: someOfEach(listed, partyKey, MOST_VICTIMS),
    destroyed: someOfEach(destroyed, kindOfLoss, MOST_LOSSES),
    lossCount: shown === sighting ? sighting.losses?.length : known?.lossCount,
    overflows: known?.overflows || victims.length > MOST_VICTIMS || destroyed.length > MOST_LOSSES || undefined,
    run: joinRuns(known?.run, sighting.run),
    account: shown.account,
    losses: lost && union<Restorable>(lost, standing, (a, b) => samePath(a.path, b.path), MOST_LOSSES),
    overwritten: union(known?.overwritten, sighting.overwritten, Object.is, MOST_LOSSES),
    provisional: sighting.provisional && (known?.provisional ?? true),
    stands: true,
    orphaned: false,
    harm: known?.harm,
    prevented: known?.prevented,
  });
}

/** A role's latest sessions take the place of its earlier ones, or each run of a pipeline would be one more victim. */
function victimsAfter(earlier: Victim[], latest: Victim[]): Victim[] {
  const updated = earlier.map((victim) => latest.find((other) => partyKey(other) === partyKey(victim)) ?? victim);
  return union([], [...updated, ...latest], equal);
}

const lossOf = ({ path, victim }: LostValue): Loss => ({
  path: formatPath(path),
  ...(victim && { author: asVictim(victim) }),
});

export const distinctLosses = (losses: Loss[]): Loss[] =>
  [...groupBy(losses, ({ path, author = {} }) => `${partyKey(author)} ${path}`).values()].map(([first]) => first);

/** One author's entries of one list or map. */
const kindOfLoss = ({ path, author = {} }: Loss): string =>
  `${partyKey(author)} ${path.replace(/\[.*?\]/g, '.*').replace(/\.[^.]*$/, '')}`;

function union<T>(first: T[] = [], second: T[] = [], same: (a: T, b: T) => boolean, most = Infinity): T[] {
  const items = first.slice();
  for (const item of second) if (items.length < most && !items.some((other) => same(other, item))) items.push(item);
  return items;
}

/** A loop has ended. */
export function close(tallies: Tallies, rule: RuleName, parties: string): void {
  for (const tally of tallies.filter((tally) => tally.rule === rule && tally.parties === parties)) {
    tally.stands = false;
    if (tally.provisional) tallies.splice(tallies.indexOf(tally), 1);
  }
}

/** A loss ends when anyone writes that field again. A fight does not: its next round is coming. */
export function noteVersion(tallies: Tallies, version: JsonObject): void {
  for (const tally of tallies) {
    if (!tally.losses?.length || tally.orphaned) continue;
    tally.losses = tally.losses.filter(({ path, before, after }) => {
      const value = valueAt(version, path) ?? undefined;
      if (after === undefined) return value === undefined || equal(value, []);
      return before === undefined ? value !== undefined : equal(value, after);
    });
    tally.stands = tally.losses.length > 0 || tally.rule === 'field-fight';
  }
}

/** With the object gone nothing is left to mend, but a lost finalizer's clean-up has been skipped for good. */
export function noteEnd(tallies: Tallies, harmOf: () => Finding['harm']): void {
  for (const tally of tallies.filter(({ orphaned }) => !orphaned)) {
    // Without a user, a removal that was no accident may well have been the owner's own.
    const mayBeOwn = tally.severity === 'low' && tally.actor.user === UNKNOWN;
    tally.stands &&= !mayBeOwn && (tally.losses ?? []).some(isLostFinalizer);
    tally.orphaned = true;
    if (tally.stands) tally.harm = harmOf();
  }
}

const isLostFinalizer = ({ path, after }: Change): boolean => path[1] === 'f:finalizers' && after === undefined;

export const accountOf = (tally: Tally): Account => {
  if (typeof tally.account === 'function') tally.account = tally.account();
  return tally.account;
};

export const partiesOf = ({ user, manager }: Actor): string => `${user} ${manager}`;

/** An operator whose spec is refused may still report that in the status, so each subresource has its own loop. */
export const partiesOfLoop = (write: Write): string => `${partiesOf(actorOf(write))} ${write.subresource ?? ''}`;
