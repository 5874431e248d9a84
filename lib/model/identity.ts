import { hash } from 'node:crypto';
import type { RuleName } from './finding.ts';
import type { Actor } from './party-schema.ts';
import type { ObjectRef } from './write.ts';

/** Users keep ids in baselines, links and stores: what goes into one must never change. */
const digest = (...parts: string[]): string => hash('sha256', JSON.stringify(parts)).slice(0, 20);

export function findingId(cluster: string, object: ObjectRef, rule: RuleName, actors: string, path: string): string {
  return digest(cluster, object.group, object.resource, object.namespace ?? '', object.name, rule, actors, path);
}

/** For a finding of the second or a later object that lives under one name. */
export const namesakeId = (id: string, namesake: number): string => digest(id, `${namesake}`);

/**
 * One program's fault on one kind. Every node's kubelet is one program, and so is one role in every account.
 *
 * A baseline's signature (report/signature.ts) cannot be this. It tells fields apart, so that a new loss fails a build,
 * and drops namespaces and generated suffixes, which differ in each test run. Both are kept by users, so neither can move.
 */
export function bugId(rule: RuleName, { user, manager }: Actor, { group, resource }: ObjectRef): string {
  const program = user.replace(/^system:node:.*/, 'system:node').replace(/^(arn:[\w-]+:\w+::)\d+/, '$1');
  return digest(rule, program, manager, group, resource);
}
