import * as z from 'zod';

export const actorSchema = z.object({
  user: z.string().describe('Without an IAM session name; `unknown` when only a watch saw the write.'),
  manager: z.string().describe('The field manager.'),
  userAgent: z.string().optional(),
  impersonator: z.string().optional(),
});

export const victimSchema = z.object({
  user: z.string().optional().describe('Absent when only managedFields tell who the author was.'),
  manager: z.string().optional(),
  webhook: z.string().optional(),
  plugin: z.string().optional(),
});

export type Actor = z.infer<typeof actorSchema>;
export type Victim = z.infer<typeof victimSchema>;
