import type { AuditEntry } from '../../platform/database/generated/client.ts';
import { newId } from '../../platform/ids.ts';
import { type Page, type PageRequest, readPage } from '../../platform/paging.ts';
import type { Platform } from '../../platform/platform.ts';

export type { AuditEntry };

/** The fields of a request that are kept. Any other might hold a secret. */
const TELLING = ['amount', 'decision', 'name', 'overlap_minutes', 'price', 'resolution', 'role', 'status', 'stock'];
const MAX_TEXT_CHARS = 255;

export type Deed = Pick<AuditEntry, 'shopId' | 'actor' | 'route' | 'summary'> & { subjectId?: string };

export interface Outcome {
  status: number;
  errorCode?: string;
  replayed?: boolean;
  /** What was made, where the path named nothing. */
  subjectId?: string;
  input?: unknown;
}

function detailsOf(input: unknown): string | undefined {
  const kept = TELLING.flatMap((field) => {
    const value = (input as Record<string, unknown> | undefined)?.[field];
    if (typeof value === 'string') return [[field, value.slice(0, MAX_TEXT_CHARS)]];
    return typeof value === 'number' ? [[field, value]] : [];
  });
  return kept.length > 0 ? JSON.stringify(Object.fromEntries(kept)) : undefined;
}

/** A path is the caller's own word: of any length, and perhaps with what Postgres cannot store. */
const storable = (text: string) => text.slice(0, MAX_TEXT_CHARS).toWellFormed().replaceAll('\0', '');

export async function openEntry({ prisma, clock }: Platform, { shopId, subjectId, ...deed }: Deed): Promise<string> {
  const id = newId('aud');
  const about = { shopId: storable(shopId), subjectId: subjectId && storable(subjectId) };
  await prisma.auditEntry.createMany({ data: { id, ...deed, ...about, createdAt: clock.now() } });
  return id;
}

export async function closeEntry({ prisma }: Platform, id: string, { input, ...outcome }: Outcome): Promise<void> {
  await prisma.auditEntry.updateMany({ where: { id }, data: { ...outcome, details: detailsOf(input) } });
}

export const listAudit = (
  { prisma }: Platform,
  filter: { shopId: string; actor?: string; subjectId?: string },
  page: PageRequest,
): Promise<Page<AuditEntry>> =>
  readPage(page, 'desc', ({ id, ...query }) => prisma.auditEntry.findMany({ where: { ...filter, id }, ...query }));
