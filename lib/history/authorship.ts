import { endsInList, isField, type Path, valueAt } from '../json/path.ts';
import { equal, type Json } from '../json/value.ts';
import { FINALIZER_OWNERS } from '../kubernetes/server.ts';
import { holdsWhole, type ManagedEntry, ManagedFields } from '../patch/managed-fields.ts';
import { type Author, authorOfManager, isKnown, NOBODY_KNOWN, sameAuthor } from './author.ts';
import { asRecorded } from './entry-names.ts';
import { type Ledger, type Mark, markAt } from './ledger.ts';
import { lastApplied, type Version } from './version.ts';

/** A Secret's `stringData` ends up in its `data`. Redaction gives a value the same hash in both. */
export const spellingsOf = (path: Path): Path[] =>
  path[0] === 'f:data' ? [['f:stringData', ...path.slice(1)], path] : [path];

/** Who wrote what in one version: by the ledger, and by managedFields where the log does not reach. */
export class Authorship {
  #manifest: Json | undefined;

  constructor(
    readonly ledger: Ledger,
    readonly version: Version,
    readonly managed = new ManagedFields(version.managedFields),
  ) {}

  /** Where the log begins after the object did: whoever manages most of it, its status aside. */
  get creator(): Author {
    const { mark } = this.ledger;
    if (mark?.origin === 'created') return mark.author;
    const size = ({ fieldsV1 }: ManagedEntry): number =>
      JSON.stringify({ ...(fieldsV1 as object), 'f:status': 0 }).length;
    const [largest] = this.managed.entries.filter(({ subresource }) => !subresource).sort((a, b) => size(b) - size(a));
    return largest ? authorOfManager(largest.manager) : NOBODY_KNOWN;
  }

  /** Where managedFields name several managers and `writer` is among them, the field is taken to be its own. */
  markOf(path: Path, writer?: Author): Mark {
    const mark = this.markAt(asRecorded(this.ledger, path, this.version.object));
    if (mark.removedAt !== undefined) return mark;
    const owner = path.at(-2) === 'f:finalizers' && FINALIZER_OWNERS.get(path.at(-1) ?? '');
    if (owner) return { ...mark, author: { ...owner, role: 'control-plane' }, origin: undefined };
    if (isKnown(mark.author)) return mark;
    // The manager of an atomic list is its last writer, who need not be the author of any entry in it.
    const holders = this.managed.holdersOf(path).filter((holder) => path.every(isField) || !holdsWhole(holder, path));
    return inferred(holders, writer) ?? mark;
  }

  /** By the ledger alone, which also knows what is not in this version. */
  markAt(path: Path): Mark {
    return markAt(this.ledger, path);
  }

  /** A second opinion before anyone is blamed: a carried value may be from a write that the log lacks. */
  confirmed(path: Path, mark: Mark, writer: Author): Mark {
    if (mark.origin !== 'carried') return mark;
    const owners = this.managed.ownersOf(path);
    if (owners.some(({ manager }) => manager === mark.author.manager)) return mark;
    return inferred(owners, writer) ?? mark;
  }

  /** What `kubectl apply` last declared at the path. */
  declaredAt(path: Path): Json | undefined {
    this.#manifest ??= lastApplied(this.version.object);
    return spellingsOf(path)
      .map((spelling) => valueAt(this.#manifest, spelling))
      .find((value) => value !== undefined);
  }

  /**
   * Finds admission's part where no request was logged. A webhook's additions have no owner in managedFields, and
   * what it replaces differs from the manifest although nobody else has written it.
   */
  unmasked(path: Path, mark: Mark, value: Json, mutator: Author | undefined): Mark {
    const isApplied = mark.author.tool === 'kubectl' && (mark.origin === 'created' || mark.origin === 'inferred');
    const declared = isApplied && !endsInList(path) ? this.declaredAt(path) : undefined;
    // Elsewhere the server may respell a value, as it does a quantity.
    const isKeptAsSent = path[0] === 'f:data' || path[0] === 'f:metadata';
    if (typeof declared === 'string' && !equal(declared, value) && (mutator ?? isKeptAsSent))
      return { author: mutator ?? { webhook: 'unknown' }, displaced: { author: mark.author, value: declared } };
    const unowned = (): boolean => this.managed.entries.length > 0 && this.managed.holdersOf(path).length === 0;
    return mutator && mark.origin === 'created' && unowned() ? { author: mutator } : mark;
  }
}

/** Stands in for whoever wrote an object before its first apply. */
const PLACEHOLDER_MANAGER = 'before-first-apply';

function inferred(owners: ManagedEntry[], writer: Author | undefined): Mark | undefined {
  const authors = owners
    .filter(({ manager }) => manager !== PLACEHOLDER_MANAGER)
    .map(({ manager }) => authorOfManager(manager));
  const author = authors.find((owner) => writer && sameAuthor(owner, writer)) ?? authors[0];
  return author && { author, origin: 'inferred' };
}
