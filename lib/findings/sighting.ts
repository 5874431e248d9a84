// How a rule reports what it has seen.

import { suggest } from '../fixes/suggest.ts';
import { type Author, asVictim } from '../history/author.ts';
import { isLoss } from '../history/overwrite.ts';
import { resourceVersionIn } from '../history/version.ts';
import { groupBy } from '../json/group-by.ts';
import { isField, type Path } from '../json/path.ts';
import { type Json, type JsonObject, own } from '../json/value.ts';
import { isAccident, type JudgedStep, type LostValue } from '../judge/verdict.ts';
import { actorOf } from '../model/actor.ts';
import { clip } from './differing.ts';
import type { Rule, Scene, Words } from './rule.ts';
import { runOf } from './run.ts';
import { MOST_CHANGES, showChange } from './shown.ts';
import { type Account, partiesOf, record, type Sighting } from './tally.ts';

const REQUEST_LENGTH = 8000;

/** What a rule has seen. Unless it says otherwise, that is one write, by its actor, on the whole object. */
export interface Seen extends Partial<Omit<Sighting, 'rule' | 'victims'>> {
  severity: Sighting['severity'];
  victims?: Author[];
  /** Asked for only if this write ends up being shown. Without these or an `account`, the earlier words stay. */
  words?(): Words;
}

/** Counts the scene's write toward a finding of its rule. */
export function sight(
  scene: Pick<Scene<unknown>, 'rule' | 'step' | 'tallies'>,
  { victims = [], words, ...seen }: Seen,
): void {
  const { rule, step, tallies } = scene;
  const actor = actorOf(step.write);
  const account = words && (() => accountFor(rule, step, seen.losses ?? [], words()));
  const usual = { rule: rule.name, parties: partiesOf(actor), path: '', actor, run: runOf(step.write), account };
  record(tallies, Object.assign(usual, seen, { victims: victims.map(asVictim) }));
}

/** Puts a rule's words together with the evidence and the fix that every finding has. */
export function accountFor(rule: Rule, step: JudgedStep, lostValues: LostValue[], words: Words): Account {
  const { title, explanation, about: losses = lostValues, changes, meant = [], policy } = words;
  const { write, classification, before, after } = step;
  const lost = new Set(losses.map(({ path }) => `${path}`));
  // No removal by such a write is trusted, since a patch that is made by a diff names all that it drops.
  const alsoLost = step.overwrites.filter(
    (other) => isLoss(other) && (isAccident(other) || other.after === undefined) && !lost.has(`${other.path}`),
  );
  for (const { path } of alsoLost) lost.add(`${path}`);
  const intended = [...step.intended.filter(({ path }) => !lost.has(`${path}`)), ...meant];
  const victims = [...new Set(losses.flatMap(({ victim }) => victim ?? []))].map(asVictim);
  const aimed = losses.length > 0 && losses.every((loss) => loss.verdict?.is === 'meant');
  const request = { write, actor: actorOf(write), classification, before, after };
  const intoLists = losses.map(({ path }) => path).filter((path) => !path.every(isField));
  return {
    title,
    reason: losses[0]?.verdict?.reason,
    explanation: write.impersonator
      ? `${explanation} The request came from ${write.impersonator}, impersonating that user.`
      : explanation,
    changes:
      changes?.slice(0, MOST_CHANGES) ?? losses.slice(0, MOST_CHANGES).map((loss) => showChange(loss, loss.victim)),
    patchType: classification.type,
    evidence: {
      candidates: classification.candidates,
      patchType: classification.evidence,
      request: write.request === undefined ? undefined : clip(write.request, REQUEST_LENGTH),
      subresource: write.subresource,
      uid: write.uid,
      resourceVersion: resourceVersionIn(write.response),
    },
    fix: { ...suggest({ rule: rule.name, victims, aimed, losses, alsoLost, intended, ...request }, rule), ...policy },
    lists: before && listsIn(before, intoLists),
  };
}

/** The object cut down to the outermost lists on the paths. */
function listsIn(object: Json | undefined, paths: Path[]): JsonObject {
  const members = [...groupBy(paths, ([first = '']) => first.slice(2))].map(([name, below]) => {
    const [member = null, rests] = [own(object, name), below.map((path) => path.slice(1))];
    return [name, rests.every(([next = '']) => isField(next)) ? listsIn(member, rests) : member];
  });
  return Object.fromEntries(members);
}
