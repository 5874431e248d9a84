import type { Write } from './write.ts';

/**
 * A write as the watcher sends it, and as stream records and backfill files keep it. These formats have managedFields as
 * JSON text, and two releases read them side by side during an upgrade.
 */
export type SentWrite = Omit<Write, 'managedFields'> & { managedFields?: string };

export const asSent = (write: Write): SentWrite => ({
  ...write,
  managedFields: write.managedFields && JSON.stringify(write.managedFields),
});

export const asReceived = (write: SentWrite): Write => ({
  ...write,
  managedFields: write.managedFields ? JSON.parse(write.managedFields) : undefined,
});
