// A note shows what one write added and removed. This makes of it the two versions that a watch would have shown.

import { field, fields, type Path, valueAt } from '../json/path.ts';
import { dig, equal, isObject, itemsOf, type Json, type JsonObject } from '../json/value.ts';
import { lacksNote, NO_VERSION, NOT_RECORDED, type Note } from '../model/note.ts';
import type { Write } from '../model/write.ts';
import { ManagedFields } from '../patch/managed-fields.ts';
import { NOBODY_KNOWN } from './author.ts';
import { diff } from './diff.ts';
import { EMPTY_LEDGER, type Ledger, type Marked, markAt, withMarks } from './ledger.ts';
import type { ObjectState } from './state.ts';
import type { Step } from './step.ts';
import { FINALIZERS, isTerminating, resourceVersionIn, uidIn, type Version } from './version.ts';

type Replay = (state: ObjectState, write: Write) => Step;
type Shown = Note & Required<Pick<Note, 'before' | 'after'>>;

/** No note has the new resourceVersion, so a version is named for the one that it replaced. */
const AFTER = 'after ';
const MAPS = [fields('metadata', 'labels'), fields('metadata', 'annotations'), fields('data'), fields('binaryData')];

/** A note's managedFields are too few to tell who made the object. */
const NO_AUTHORS = withMarks(EMPTY_LEDGER, [[[], { author: NOBODY_KNOWN, origin: 'created' }]]);

const isFromNotes = (version: Version | undefined): boolean =>
  resourceVersionIn(version?.object)?.startsWith(AFTER) === true;

/** Replays a write by its note. One that has none is replayed as it is. */
export function replayNoted(state: ObjectState, write: Write, replay: Replay): Step {
  const { note } = write;
  const { version } = state;
  if (note?.before && note.after) {
    // Only one write can replace a version, so this note or the one before is of an abandoned attempt.
    const isRival = resourceVersionIn(version?.object) === AFTER + note.follows && note.follows !== NO_VERSION;
    if (!isRival) return replayShown(state, write, note as Shown, replay);
  } else if (note?.flaw !== 'unreadable' && !(isFromNotes(version) && write.code !== 201 && lacksNote(write)))
    return replay(state, write);
  return { ...replay(version && isFromNotes(version) ? forgetting(state, version) : state, write), afterGap: true };
}

/** Anything may have changed hands in a gap, so after it only managedFields say whose an entry is. */
function forgetting(state: ObjectState, version: Version): ObjectState {
  const { resourceVersion: _unknown, ...metadata } = version.object.metadata as JsonObject;
  return { ...state, ledger: NO_AUTHORS, version: { ...version, object: { ...version.object, metadata } } };
}

function replayShown(state: ObjectState, write: Write, note: Shown, replay: Replay): Step {
  const isCreation = note.follows === NO_VERSION;
  const held = !isCreation && uidIn(state.version?.object) === write.uid ? state.version : undefined;
  const sideOf = (side: JsonObject, resourceVersion: string): JsonObject =>
    laidOver(held?.object ?? {}, write, note, side, resourceVersion);
  const before = sideOf(note.before, note.follows);
  const start: ObjectState = isCreation
    ? state
    : {
        ...(held ? state : { ...state, deletion: undefined, mutator: undefined, tenders: [], finalizing: [] }),
        version: { object: before, managedFields: note.managedFields, redactionKey: held?.redactionKey },
        ledger: held ? confirmed(state.ledger, held.object, write, note) : NO_AUTHORS,
      };
  const step = replay(start, asWatched(write, note, sideOf(note.after, AFTER + note.follows)));
  // Its values are not known, and nor is its resourceVersion.
  const version: Version | undefined = step.state.version && { ...step.state.version, doubt: 'content' };
  return {
    ...step,
    fresh: step.fresh || !held,
    afterGap: held !== undefined && contradicts(held.object, before),
    state: { ...step.state, version },
  };
}

function asWatched(write: Write, { follows, manager, applies, after }: Shown, response: JsonObject): Write {
  // A deletion that names its uid is done, and one that finds finalizers is not.
  if (write.verb === 'delete')
    return itemsOf(valueAt(after, FINALIZERS)).length > 0 ? { ...write, uid: undefined } : write;
  const entry = {
    manager: manager ?? '',
    operation: applies ? 'Apply' : 'Update',
    subresource: write.subresource ?? null,
  };
  return {
    ...write,
    query: write.query ?? (manager ? { fieldManager: manager } : undefined),
    response,
    managedFields: applies === undefined ? undefined : [entry],
    watched: { follows },
  };
}

/** The object that is held, with all that the note speaks of as it is on one side of the write. */
function laidOver(held: JsonObject, write: Write, note: Shown, side: JsonObject, resourceVersion: string): JsonObject {
  const { group, namespace, name } = write.object;
  const { generation: _unknown, ...known } = isObject(held.metadata) ? held.metadata : {};
  const metadata: JsonObject = { ...known, ...(side.metadata as JsonObject), name, resourceVersion };
  if (namespace) metadata.namespace = namespace;
  // The server keeps no empty list, and a command that puts an entry back tests for what it keeps.
  for (const list of ['finalizers', 'ownerReferences']) if (equal(metadata[list], [])) delete metadata[list];
  const object: JsonObject = {
    ...held,
    ...side,
    apiVersion: [group, write.version].filter(Boolean).join('/'),
    metadata,
  };
  // It equals no earlier value, so an edit is never taken for a return to one.
  const edited = `${NOT_RECORDED} edit of ${note.follows}`;
  for (const path of MAPS) {
    const keysIn = (source: Json): string[] => Object.keys(valueAt(source, path) ?? {});
    const noted = new Set([...keysIn(note.before), ...keysIn(note.after)]);
    const others = Object.entries(valueAt(held, path) ?? {}).filter(([key]) => !noted.has(key));
    const entries = [
      ...others,
      ...keysIn(side).map((key) => [key, valueAt(side, [...path, field(key)]) ? edited : NOT_RECORDED]),
    ];
    const [holder, map] = [path.length > 1 ? metadata : object, path.at(-1)?.slice(2) as string];
    if (entries.length > 0) holder[map] = Object.fromEntries(entries);
    else delete holder[map];
  }
  return object;
}

/**
 * The ledger without the marks that the note belies: those of entries that came unseen, and of those that another
 * manages by now. Whoever edits a value takes it over, and no note tells of that.
 */
function confirmed(ledger: Ledger, held: JsonObject, { object }: Write, note: Shown): Ledger {
  const managed = new ManagedFields(note.managedFields);
  const isBelied = (path: Path): boolean => {
    const { author } = markAt(ledger, path);
    const owners = managed.ownersOf(path);
    return (
      valueAt(held, path) === undefined ||
      (owners.length > 0 && !owners.some(({ manager }) => manager === author.manager))
    );
  };
  const keys = MAPS.flatMap((path) =>
    Object.keys(valueAt(note.before, path) ?? {}).map((key) => [...path, field(key)]),
  );
  // A key has null for its value, so a diff lists only the finalizers and owners.
  const entries = diff(object, {}, note.before, []).map(({ path }) => path);
  return withMarks(
    ledger,
    [...keys, ...entries].filter(isBelied).map((path): Marked => [path, { author: NOBODY_KNOWN }]),
  );
}

/** The server itself adds finalizers as a deletion begins, after the policy has looked. */
const contradicts = (held: JsonObject, before: JsonObject): boolean =>
  !isTerminating(before) && !equal(sortedFinalizers(held), sortedFinalizers(before));

const sortedFinalizers = (object: JsonObject): Json[] => itemsOf(dig(object, 'metadata', 'finalizers')).toSorted();
