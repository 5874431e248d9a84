import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { atLeast, type Severity } from '../config/rule-names.ts';
import { type Finding, findingSchema } from '../findings/finding.ts';
import { victimSchema } from '../history/party-schema.ts';
import { Refusal } from '../refusal.ts';
import type { ReportedFinding } from './report.ts';
import { signature } from './signature.ts';

/** The worst severity at which each known bug was accepted, by its signature. */
export type Baseline = ReadonlyMap<string, Severity>;

// Only what a signature needs, so that a baseline can be pruned, and one from another version still loads.
const accepted = z.object({ rule: z.string(), actor: victimSchema, path: z.string() });
const baselineSchema = z.object({
  findings: z.array(
    accepted.extend({
      ...findingSchema.pick({ severity: true, object: true }).shape,
      victims: z.array(victimSchema).default([]),
      supersedes: z.array(accepted).default([]),
    }),
  ),
});

/** Reads the output of an earlier `scan --format json`. */
export function parseBaseline(text: string, source: string): Baseline {
  const refuse = (cause: string): never => {
    throw new Refusal(`${source} is not a baseline: ${cause}. Make one with: patchwatch scan LOG --format json`);
  };
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    refuse(text.trim() ? 'it is not JSON' : 'it is empty');
  }
  const { data, error } = baselineSchema.safeParse(document);
  if (!data) return refuse(`${toDotPath(error.issues[0]?.path ?? []) || 'findings'} is missing or wrong`);

  const known = new Map<string, Severity>();
  for (const finding of data.findings) {
    // A shorter run may stop before a known fight has had enough rounds to be called one.
    for (const single of [finding, ...finding.supersedes]) {
      const key = signature({ ...finding, ...single });
      if (atLeast(finding.severity, known.get(key) ?? 'low')) known.set(key, finding.severity);
    }
  }
  return known;
}

/** A finding is new if the baseline lacks its bug, or has it at a lower severity. */
export function compareWith(baseline: Baseline, findings: Finding[]): ReportedFinding[] {
  return findings.map((finding) => {
    const severity = baseline.get(signature(finding));
    return { ...finding, baseline: severity && atLeast(severity, finding.severity) ? 'known' : 'new' };
  });
}
