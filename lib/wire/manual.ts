import { z } from 'zod';
import { Meta } from './common';

export const ManualEntry = z.object({ code: z.string(), group: z.string(), paragraphs: z.array(z.string()) });
export type ManualEntry = z.infer<typeof ManualEntry>;

export const ManualView = z.object({ meta: Meta, entries: z.array(ManualEntry) });
export type ManualView = z.infer<typeof ManualView>;
