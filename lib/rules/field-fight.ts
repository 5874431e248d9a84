import { areaOf, overwriteKey } from '../findings/losses.ts';
import type { Scene, Words, WriteRule } from '../findings/rule.ts';
import { joinRuns, type Run, runOf } from '../findings/run.ts';
import { accountFor, sight } from '../findings/sighting.ts';
import { type Account, accountOf, partiesOf } from '../findings/tally.ts';
import { fullName, pathsOf, shortName, tipsOf } from '../findings/wording.ts';
import { fightAdvice, otherWayOut, rivalsAdvice } from '../fixes/fight-advice.ts';
import { type Author, authorKey, replicaKey } from '../history/author.ts';
import { isLoss, type Overwrite } from '../history/overwrite.ts';
import { groupBy } from '../json/group-by.ts';
import { formatPath } from '../json/path.ts';
import { type Contest, contestAfter, type Protest, protestIn, type Turn, turnsIn } from '../judge/protest.ts';
import type { Judged } from '../judge/verdict.ts';
import { actorOf } from '../model/actor.ts';
import { formatParty } from '../model/party.ts';
import type { Actor } from '../model/party-schema.ts';
import { alerts } from '../model/severity.ts';

/** A contest, and what a finding of it would tell. */
interface Followed {
  contest: Contest;
  run: Run;
  /** Those that have undone the other, in the order of their first turn. */
  sides: { side: string; actor: Actor; accidents: number }[];
  /** The settings ignore its single findings, and a fight inherits that. */
  muted?: true;
}

interface Round extends Turn {
  followed: Followed;
  protest: Protest | undefined;
}

export const fieldFight: WriteRule<Followed> = {
  name: 'field-fight',
  summary: 'Actors keep undoing each other on one field',
  concerns: ({ overwrites, excused, flips }) => overwrites.length + excused.length + flips.length > 0,
  observe(scene) {
    const rounds = turnsIn(scene.step, scene.settings).flatMap((turn) => follow(turn, scene) ?? []);
    for (const against of groupBy(rounds, ({ sides }) => sides[1]).values()) report(against, scene);
  },
  wrote: 'value',
  advice: fightAdvice,
};

function follow(turn: Turn, { step, memory, ignored, settings }: Scene<Followed>): Round | undefined {
  const { author, write } = step;
  const { overwrite, sides, is, isBlind } = turn;
  const key = `${formatPath(overwrite.path)} between ${sides.toSorted().join(' and ')}`;
  const known = memory.get(key);
  const contest = (known || overwrite.kind !== 'repaired') && contestAfter(known?.contest, turn, write.time, settings);
  if (!contest) return undefined;
  // A new chain begins a new count, unless the accidents before it still weigh.
  const goesOn = known && (contest.answered > 0 || contest.since === known.contest.since);
  const followed: Followed = {
    contest,
    run: goesOn && is === 'answer' ? known.run : joinRuns(goesOn ? known.run : undefined, runOf(write)),
    sides: goesOn ? known.sides.map((one) => ({ ...one })) : [],
    muted: known?.muted,
  };
  if (!followed.sides.some(({ side }) => side === sides[0]))
    followed.sides.push({ side: sides[0], actor: actorOf(write), accidents: 0 });
  for (const one of followed.sides)
    one.accidents += Number(one.side === sides[0] && (is === 'excused' ? isBlind : is === 'accident'));
  if ((ignored as ReadonlySet<Overwrite>).has(overwrite)) followed.muted = true;
  memory.set(key, followed);
  return followed.muted ? undefined : { ...turn, followed, protest: protestIn(contest, turn, author, settings) };
}

/** Pods come and go, so a fight among them goes by their account. */
function partiesIn(a: Author, b: Author): string {
  const isOneTool = authorKey(a) === authorKey(b);
  return [a, b]
    .map((side) => (isOneTool ? replicaKey({ ...side, pod: undefined }) : authorKey(side)))
    .sort()
    .join(' and ');
}

function report(rounds: [Round, ...Round[]], scene: Scene<Followed>): void {
  const { step, tallies } = scene;
  const { author, write } = step;
  const rival = rounds[0].overwrite.victim;
  const parties = partiesIn(author, rival);
  const known = tallies.find((tally) => tally.rule === 'field-fight' && tally.parties === parties);
  const hot = rounds.filter(({ protest, is }) => protest && (!known || is !== 'answer'));
  // Once two are at it, a field that has gone back and forth once is part of the same fight.
  const contested = rounds.filter(
    (round) => hot.includes(round) || (round.is !== 'answer' && round.followed.run.count > 1),
  );
  const [first] = known ? [...hot, ...contested] : hot;
  if (!first) return;

  // The side with more accidents gets the blame, else the one that undid first: the other only puts back its own.
  const blamed = first.followed.sides.reduce((one, other) => (other.accidents > one.accidents ? other : one));
  const actor = known?.actor ?? blamed.actor;
  const attacks = known ? partiesOf(actor) === partiesOf(actorOf(write)) : blamed.side === first.sides[0];
  const [aggressor, defender] = attacks ? [author, rival] : [rival, author];
  const overwrites = hot.map(({ overwrite }) => overwrite);
  const undoes = attacks && overwrites.some(isLoss);
  // The aggressor's request is the one worth showing. Where the defender's answer decides, a single finding has it.
  const single =
    undoes || known
      ? undefined
      : tallies.findLast((tally) => tally.overwritten?.includes(overwriteKey(rival, first.overwrite.path)));
  const account = (): Account => {
    const words = describe(aggressor, defender, overwrites, first, undoes);
    const told = single && accountOf(single);
    // A low finding's advice says that there may be nothing to mend.
    const cure = told && alerts(single.severity) ? told.fix : undefined;
    const advice = attacks ? fightAdvice : cure ? otherWayOut : rivalsAdvice(told?.patchType);
    const own = accountFor({ ...fieldFight, advice, ...(cure && { wrote: undefined }) }, step, overwrites, words);
    // The defender's request is not the one at fault.
    const fix = cure
      ? { ...cure, advice: attacks ? cure.advice : `${cure.advice} ${own.fix.advice}`.trim() }
      : { ...own.fix, instead: (attacks ? own : told)?.fix.instead };
    return { ...(told ?? own), ...words, fix, reason: 'protest' };
  };
  sight(scene, {
    severity: 'high',
    proof: hot.some(({ protest }) => protest?.isLivelock) ? 'livelock' : undefined,
    parties,
    path: known?.path ?? areaOf(overwrites.map(({ path }) => path)),
    actor,
    victims: known ? [] : [defender],
    run: known ? runOf(write) : first.followed.run,
    overwritten: contested.flatMap(({ overwrite }) =>
      [author, rival].map((side) => overwriteKey(side, overwrite.path)),
    ),
    losses: undoes ? overwrites : undefined,
    account: known && !undoes ? undefined : account,
  });
}

function describe(
  aggressor: Author,
  defender: Author,
  overwrites: Overwrite[],
  { sides, protest, overwrite }: Round,
  undoes: boolean,
): Words {
  const [paths, tips] = [pathsOf(overwrites), tipsOf(overwrites)];
  if (sides[0] === sides[1]) {
    return {
      title: `${shortName(aggressor)} keeps undoing itself on ${tips}`,
      explanation: `${fullName(aggressor)} keeps flipping ${paths} between two values, as when two of its objects or loops both claim it. ${protest?.sentence}`,
    };
  }
  const arePods = aggressor.user === defender.user && aggressor.pod !== defender.pod;
  const nameOf = (side: Author): string =>
    arePods && side.pod ? `pod ${side.pod}` : aggressor.tool === defender.tool ? fullName(side) : shortName(side);
  /** By the first of these ways in which the two differ. */
  const toldApart = (...ways: ((side: Author) => string)[]): string =>
    [aggressor, defender].map(ways.find((way) => way(aggressor) !== way(defender)) ?? formatParty).join(' and ');
  const inTitle = (side: Author): string => (side.tool || arePods ? nameOf(side) : shortName(side));
  const inFull = (side: Author): string =>
    arePods && side.pod ? `${nameOf(side)} of ${formatParty(side)}` : fullName(side);
  const { verdict } = overwrite as Partial<Judged>;
  return {
    title: `${toldApart(inTitle, inFull)} keep undoing each other on ${tips}`,
    explanation: [
      `${toldApart(inFull)} both want ${paths} their way, and each write undoes the other's.`,
      protest?.sentence,
      undoes && verdict?.is === 'accident' && sideOf(nameOf(aggressor), verdict.because()),
    ]
      .filter(Boolean)
      .join(' '),
  };
}

const sideOf = (name: string, because: string): string =>
  because.startsWith(name) ? because : `As for ${name}: ${because}`;
