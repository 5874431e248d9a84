// The library. Every name here is a promise to its users, so it holds the core and no more.

export { auditObject, type ObjectReport } from './engine/audit-object.ts';
export { type Blame, type BlamedField, blame, type Moment } from './engine/blame.ts';
export { DEFAULT_SETTINGS, findingSchema, settingsSchema } from './engine/schemas.ts';
export type { Summary } from './engine/summary.ts';
export { type ScanOptions, type ScanResult, scan } from './hosts/scan/scan.ts';
export { readBatch, readBatches } from './input/own-copies.ts';
export type { Batch, Damaged, ReadOptions } from './input/read.ts';
export { isAudited } from './kubernetes/relevance.ts';
export { CONFIDENCES, type Confidence } from './model/confidence.ts';
export type { Finding, RuleName } from './model/finding.ts';
export type { Settings } from './model/settings.ts';
export { SEVERITIES, type Severity } from './model/severity.ts';
export { type ObjectRef, objectKey, type Write } from './model/write.ts';
export type { Classification, PatchType, WriteType } from './model/write-type.ts';
export { classify } from './patch/classify.ts';
export { createRedactor, type Redactor, type RedactorOptions } from './redact/redactor.ts';
export { RULE_NAMES } from './rules/index.ts';
