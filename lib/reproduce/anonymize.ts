// Replaces every text of a write but those that are known to identify software, and notes which those were.
// Looking for names instead would miss each one that nobody thought of.

import { authorOfWrite } from '../history/author.ts';
import { isCrd } from '../history/diff.ts';
import { textAt } from '../json/value.ts';
import { programIn } from '../kubernetes/clients.ts';
import { FREE_MAPS } from '../kubernetes/lists.ts';
import { isBuiltIn } from '../kubernetes/shape.ts';
import * as words from '../kubernetes/vocabulary.ts';
import { managerOf, userOf } from '../model/actor.ts';
import type { Settings } from '../model/settings.ts';
import type { ObjectRef, Write } from '../model/write.ts';
import { anonymousMessage } from './message.ts';
import { replacerOf, withWordsReplaced } from './own-words.ts';
import { Pseudonyms } from './pseudonyms.ts';
import { rewriteWrite, type Scalar, type Trail } from './rewrite-write.ts';

const SORTS = [
  'Kinds',
  'Finalizers',
  'Field managers',
  'User agents',
  'Webhooks',
  'Keys',
  'Fields',
  'Constants',
  'Numbers',
  'Messages',
] as const;
type Sort = (typeof SORTS)[number];

/** What was not replaced. Sorts with nothing in them are left out. */
export type Kept = { sort: Sort; texts: string[] }[];

/** `ownWords` are replaced too, even in what identifies software. */
export function anonymize(writes: Write[], settings: Settings, ownWords: string[]): { writes: Write[]; kept: Kept } {
  const anonymizer = new Anonymizer(writes, settings);
  const replace = replacerOf(ownWords);
  return {
    writes: writes.map((write) => withWordsReplaced(anonymizer.write(write), replace)),
    kept: anonymizer.kept().map(({ sort, texts }) => ({ sort, texts: texts.map(replace) })),
  };
}

const SERVICE_ACCOUNT = /^system:serviceaccount:([^:]+):([^:]+)$/;
const FIELD_NAME = /^[a-z][a-zA-Z\d]*$/;
const NUMBER = /^-?[\d.]{3,}$/;
const FREE_TEXT = /^(args|command|data|stringData|annotations)$/;
const PREFIXED = /^[a-z\d.-]+\/[\w.-]+$/;

class Anonymizer {
  readonly #object: ObjectRef;
  readonly #pseudonyms: Pseudonyms;
  /** The names of the object, its namespace and its users, wherever else they turn up. */
  readonly #names = new Map<string, string>();
  readonly #kept = new Map<Sort, Set<string>>(SORTS.map((sort) => [sort, new Set()]));

  constructor(writes: Write[], settings: Settings) {
    this.#pseudonyms = new Pseudonyms(JSON.stringify(writes));
    this.#object = (writes[0] as Write).object;
    const { namespace, name, resource, group } = this.#object;
    this.#keep('Kinds', group ? `${resource}.${group}` : resource);
    if (namespace) this.#namespace(namespace);
    // A definition is named after its kind.
    if (isCrd(this.#object)) this.#names.set(name, this.#keep('Kinds', name));
    else this.#name(name, resource === 'namespaces' ? 'namespace' : 'object');
    for (const write of writes) {
      this.#user(write, settings);
      if (write.impersonator) this.#user({ ...write, user: write.impersonator }, settings);
    }
  }

  kept(): Kept {
    return [...this.#kept].flatMap(([sort, texts]) => (texts.size > 0 ? { sort, texts: [...texts].sort() } : []));
  }

  write(write: Write): Write {
    const { object, auditID, user, impersonator, pod, userAgent, uid, refusal, managedFields = [] } = write;
    const named = (name: string): string => this.#names.get(name) as string;
    const bodies = rewriteWrite(write, {
      key: (trail) => this.#key(trail),
      value: (value, trail) => this.#value(value, trail),
    });
    for (const entry of write.note?.managedFields ?? managedFields)
      this.#keep('Field managers', textAt(entry, 'manager') ?? '');
    this.#keep('Field managers', write.note?.manager ?? '');
    if (user || write.query?.fieldManager) this.#keep('Field managers', managerOf(write));
    return {
      ...bodies,
      cluster: 'default',
      // A watched version is told by how its id begins.
      auditID: (/^(watch|listed)-/.exec(auditID)?.[0] ?? '') + this.#pseudonyms.of(auditID, 'uid'),
      object: { ...object, name: named(object.name), ...(object.namespace && { namespace: named(object.namespace) }) },
      user: user && named(user),
      impersonator: impersonator && named(impersonator),
      pod: pod && this.#pseudonyms.of(pod, 'pod'),
      userAgent:
        userAgent &&
        this.#keep('User agents', /[:@]/.test(user) ? userAgent.replaceAll(user, () => named(user)) : userAgent),
      uid: uid && this.#pseudonyms.of(uid, 'uid'),
      redactionKey: undefined,
      mutations: bodies.mutations?.map(({ webhook, plugin, patch }) => ({
        webhook: webhook && this.#keep('Webhooks', webhook),
        plugin,
        patch,
      })),
      refusal: refusal && {
        reason: refusal.reason && this.#line(refusal.reason, ['reason']),
        message: this.#keep(
          'Messages',
          anonymousMessage(write, {
            quoted: (text) => this.#line(text, []),
            word: (text) => this.#withoutNames(text),
          }),
        ),
        causes: refusal.causes?.map(
          (path) => /^\.?(apiVersion|kind|metadata|spec|status|data)\b/.exec(path)?.[0] ?? 'field',
        ),
      },
    };
  }

  #keep(sort: Sort, text: string): string {
    if (text) this.#kept.get(sort)?.add(text);
    return text;
  }

  #name(name: string, form: 'namespace' | 'object' | 'account' | 'person' | 'automation'): string {
    if (!this.#names.has(name)) this.#names.set(name, this.#pseudonyms.of(name, form));
    return this.#names.get(name) as string;
  }

  #namespace(name: string): string {
    if (words.OWN_NAMESPACE.test(name)) this.#names.set(name, name);
    return this.#name(name, 'namespace');
  }

  /** The stand-in plays the same part: a person, a node, or automation. The sessions of a role become one user. */
  #user(write: Write, settings: Settings): void {
    const { user, userAgent } = write;
    if (!user || this.#names.has(user)) return;
    const [, namespace, account = ''] = SERVICE_ACCOUNT.exec(user) ?? [];
    const [, node] = /^system:node:(.+)/.exec(user) ?? [];
    const isOwn =
      words.OWN_USER.test(user) || (namespace === 'kube-system' && programIn(userAgent) === 'kube-controller-manager');
    const form = authorOfWrite(write, settings).role === 'person' ? 'person' : 'automation';
    if (isOwn) this.#names.set(user, user);
    else if (node) this.#names.set(user, `system:node:${this.#name(node, 'object')}`);
    else if (namespace && form !== 'person')
      this.#names.set(user, `system:serviceaccount:${this.#namespace(namespace)}:${this.#name(account, 'account')}`);
    else this.#names.set(user, this.#name(userOf(write), form));
  }

  #isDefinition(trail: Trail): boolean {
    return isCrd(this.#object) && /^(spec|status)$/.test(trail[0] ?? '') && trail[1] !== 'conversion';
  }

  #key(trail: Trail): string {
    const key = trail.at(-1) as string;
    if (trail.length === 1 && FIELD_NAME.test(key))
      return /^(apiVersion|kind|metadata|spec|status)$/.test(key) ? key : this.#keep('Fields', key);
    if (trail.length === 2 && trail[0] === 'metadata' && FIELD_NAME.test(key)) return key;
    if (this.#isDefinition(trail)) return this.#keep('Fields', key);
    const isName = this.#names.has(key) && !isBuiltIn(this.#object);
    const isField = FIELD_NAME.test(key) && !FREE_MAPS.has(trail.at(-2) as string) && !isName;
    return isField && !words.OWN_KEY.test(key) ? this.#keep('Fields', key) : this.#mapKey(key);
  }

  /** A key under a domain belongs to the software of that domain. Any other is the user's own word. */
  #mapKey(key: string): string {
    if (words.OWN_KEY.test(key)) return key;
    if (!PREFIXED.test(key))
      return /^[\w.-]+$/.test(this.#names.get(key) ?? '')
        ? (this.#names.get(key) as string)
        : this.#pseudonyms.of(key, 'key');
    const [domain, name = ''] = key.split('/');
    const isOwn = words.OWN_DOMAIN.test(key) && !this.#names.has(name);
    return this.#keep('Keys', isOwn ? key : `${domain}/${this.#withoutNames(name)}`);
  }

  #value(value: Scalar, trail: Trail): Scalar {
    // As long as an account's number.
    if (typeof value === 'number' && Math.abs(value) >= 1e10) return Number(this.#pseudonyms.of(`${value}`, 'number'));
    if (typeof value === 'number' && Math.abs(value) >= 100) this.#keep('Numbers', `${value}`);
    if (typeof value !== 'string') return value;
    const isBytes =
      trail.some((name) => words.BYTES_FIELD.test(name)) ||
      (this.#object.resource === 'secrets' && trail[0] === 'data');
    if (isBytes && !words.PLAIN_VALUE.test(value)) return btoa(this.#pseudonyms.of(value));
    // Line by line, since the lines of a text can have authors of their own.
    return value
      .split('\n')
      .map((line) => this.#line(line, trail))
      .join('\n');
  }

  #line(text: string, trail: Trail): string {
    const field = trail.at(-1) ?? '';
    const isData = FREE_MAPS.has(trail.at(-2) ?? '');
    if (!isData) {
      if (field === 'resourceVersion' && /^\d+$/.test(text)) return text;
      if (field === 'finalizers') return this.#keep('Finalizers', text);
      if (/^(kind|apiVersion)$/.test(field) && /^[\w./-]+$/.test(text)) return this.#keep('Kinds', text);
      if (trail.join() === 'webhooks,name' && isBuiltIn(this.#object))
        return this.#keep('Webhooks', this.#withoutNames(text));
      if (field === 'uid') return this.#pseudonyms.of(text, 'uid');
    }
    const isConstant =
      (this.#isDefinition(trail) && !/^(description|message|example|default)$/.test(field)) ||
      (!isData && words.CONSTANT_FIELD.test(field) && /^[A-Z][a-zA-Z\d]*$/.test(text)) ||
      (!isData && words.API_FIELD.test(field) && isBuiltIn(this.#object) && /^[\w./*-]+$/.test(text));
    if (isConstant) return this.#keep('Constants', text);
    if (this.#names.has(text)) return this.#names.get(text) as string;
    // A PIN looks like a quantity.
    const mayBePin = trail.includes('env')
      ? /\d/.test(text)
      : NUMBER.test(text) && trail.some((name) => FREE_TEXT.test(name));
    if (words.PLAIN_VALUE.test(text) && !mayBePin) return NUMBER.test(text) ? this.#keep('Numbers', text) : text;
    if (!isData && /^(key|topologyKey|type)$/.test(field)) return this.#mapKey(text);
    return this.#pseudonyms.of(text, field === 'image' ? 'image' : undefined);
  }

  /** Replaces each name that stands between other characters than letters and digits. */
  #withoutNames(text: string): string {
    const names = [...this.#names.keys()]
      .sort((a, b) => b.length - a.length)
      .map((name) => name.replace(/[^\w]/g, '\\$&'));
    return text.replace(
      new RegExp(`(?<![a-zA-Z\\d])(?:${names.join('|')})(?![a-zA-Z\\d])`, 'g'),
      (name) => this.#names.get(name) as string,
    );
  }
}
