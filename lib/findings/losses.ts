// Gives each overwrite to the rule that fits it best, and makes one finding of each write.

import { type Handback, handbackOf } from '../fixes/handback.ts';
import { MAX_EDITS } from '../fixes/limits.ts';
import { prevent } from '../fixes/prevent.ts';
import { type Author, asVictim, authorKey, isKnown } from '../history/author.ts';
import { isSchema } from '../history/diff.ts';
import { commonPrefix, endsInList, formatPath, type Path, parentOf } from '../json/path.ts';
import { isAccident, type Judged, type JudgedStep } from '../judge/verdict.ts';
import { actorOf } from '../model/actor.ts';
import { alerts, SEVERITIES, type Severity } from '../model/severity.ts';
import { compareVersions } from './crd-meaning.ts';
import { evidenceIn } from './grade.ts';
import type { Ignorable, IgnoreList } from './ignore.ts';
import type { LossRule, Words } from './rule.ts';
import { MOST_CHANGES, showChange } from './shown.ts';
import { type Seen, sight } from './sighting.ts';
import type { Tallies } from './tally.ts';
import { pathsOf } from './wording.ts';

interface Ruled {
  overwrite: Judged;
  rule: LossRule;
  severity: Severity;
  /** The rule's place in the order of precedence. */
  rank: number;
}

const byPrecedence = (a: Ruled, b: Ruled): number =>
  SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || a.rank - b.rank;

function ruleOn(overwrite: Judged, step: JudgedStep, rules: LossRule[]): Ruled[] {
  const rulings = rules.map((rule, rank) => ({ overwrite, rule, rank, severity: rule.severityOf(overwrite, step) }));
  return rulings
    .filter((one): one is Ruled => one.severity !== undefined)
    .sort(byPrecedence)
    .slice(0, 1);
}

/** An entry is told by its list, so that losing another entry of it in the same way is the same finding. */
export const areaOf = (paths: Path[]): string =>
  formatPath(commonPrefix(paths.map((path) => (endsInList(path) ? parentOf(path) : path))));

export const overwriteKey = (writer: Author, path: Path): string => `${authorKey(writer)} ${formatPath(path)}`;

/** The overwrites that a finding now holds, and those that the settings ignore. */
type Recorded = [reported: Judged[], ignored: Set<Judged>];

export function recordLosses(rules: LossRule[], step: JudgedStep, tallies: Tallies, ignoreList: IgnoreList): Recorded {
  if (step.overwrites.length === 0) return [[], new Set()];
  const all = step.overwrites.flatMap((overwrite) => ruleOn(overwrite, step, rules)).sort(byPrecedence);
  const ignored = leaveOut(all, step, ignoreList);
  const rulings = all.filter(({ overwrite }) => !ignored.has(overwrite));
  const [worst] = rulings;
  if (!worst) return [[], ignored];
  const { rule, severity } = worst;
  const those = (fits: (ruling: Ruled) => boolean): Judged[] => rulings.filter(fits).map(({ overwrite }) => overwrite);
  const main = those((ruling) => byPrecedence(ruling, worst) === 0) as [Judged, ...Judged[]];
  // Other alerts of the same write belong to the same incident.
  const besides = those((ruling) => byPrecedence(ruling, worst) > 0 && alerts(ruling.severity));
  const losses = [...main, ...besides];
  const words = (): Words => {
    const lesser = those((ruling) => byPrecedence(ruling, worst) > 0 && !alerts(ruling.severity));
    const { explanation, changes, ...rest } = rule.describe(main, step);
    const more = besides.slice(0, MOST_CHANGES / 2).map((loss) => showChange(loss, loss.victim));
    return {
      ...rest,
      explanation: [explanation, ...alsoHit(besides, lesser)].join(' '),
      changes: changes && [...changes.slice(0, MOST_CHANGES - more.length), ...more],
      policy: prevent(step, losses),
    };
  };
  const seen: Seen = {
    severity,
    ...evidenceIn(losses, step),
    path: rule.wholeObject ? '' : areaOf(main.map(({ path }) => path)),
    victims: [...new Set(losses.map(({ victim }) => victim))].filter(isKnown),
    losses: losses.map((loss, i) => (i < MAX_EDITS ? { handback: handbackFor(loss, severity, step), ...loss } : loss)),
    overwritten: main.map(({ path }) => overwriteKey(step.author, path)),
    words,
  };
  sight({ rule, step, tallies }, seen);
  return [losses, ignored];
}

function leaveOut(rulings: Ruled[], { write, author }: JudgedStep, ignoreList: IgnoreList): Set<Judged> {
  const [{ cluster, object }, actor] = [write, actorOf(write)];
  const subjectOf = ({ rule, overwrite }: Ruled): Ignorable => ({
    rule: rule.name,
    cluster,
    actor,
    object,
    path: formatPath(overwrite.path),
  });
  const leftOut = rulings.filter((ruling) => ignoreList.covers(subjectOf(ruling)));
  const overwrites = leftOut.map(({ overwrite }) => overwrite);
  if (overwrites[0]) {
    const keyOf = (side: Author): string => `${authorKey(side)} ${areaOf(overwrites.map(({ path }) => path))}`;
    // Two that undo each other would have made one finding, a fight.
    const answered = keyOf(overwrites[0].victim);
    ignoreList.count(ignoreList.hasCounted(answered) ? answered : keyOf(author), leftOut.map(subjectOf));
  }
  return new Set(overwrites);
}

/** How a command may put the loss back, or why none may. */
function handbackFor(loss: Judged, severity: Severity, step: JudgedStep): Handback {
  const [victim, isOfSchema] = [asVictim(loss.victim), isSchema(step.write.object, loss.path)];
  if (!alerts(severity) || (isOfSchema ? step.author.role === 'person' : !isAccident(loss)))
    return { victim, bar: 'meant' };
  const prunes = isOfSchema && compareVersions(loss.before, loss.after).some(({ meaning }) => meaning === 'added');
  return prunes ? { victim, bar: 'prunes' } : { victim, ...handbackOf(loss, step) };
}

/** `lesser` are of low severity, and so are none of the finding's losses. */
function alsoHit(besides: Judged[], lesser: Judged[]): string[] {
  if (besides.length + lesser.length === 0) return [];
  const hit = `The same write also hit ${pathsOf([...besides, ...lesser])}.`;
  if (lesser.length === 0) return [hit];
  const leftOut = besides.length > 0 ? pathsOf(lesser) : 'that';
  return [
    hit,
    `Alone, ${leftOut} would raise no alert, so the diff and any restore command leave it out: check it by hand.`,
  ];
}
