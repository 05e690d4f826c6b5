import type { FastifyRequest } from 'fastify';
import type { KeySettings } from '../../authority/keys.ts';
import { Refusal } from '../../core/refusal.ts';
import { header, timestampOf } from '../http/access.ts';
import type { Version } from './version.ts';
import { v2025_09_29 } from './versions/2025-09-29.ts';
import { v2025_12_12 } from './versions/2025-12-12.ts';
import { v2026_01_16 } from './versions/2026-01-16.ts';
import { v2026_01_30 } from './versions/2026-01-30.ts';
import { v2026_04_17 } from './versions/2026-04-17.ts';

export const VERSIONS = [v2025_09_29, v2025_12_12, v2026_01_16, v2026_01_30, v2026_04_17];

export const NEWEST = v2026_04_17;
export const VERSION_IDS = VERSIONS.map((version) => version.id);

/** How one caller speaks: a published version, perhaps with ChatGPT's accent. */
export interface Dialect extends Version {
  completedStatus: 200 | 201;
}

const DIALECTS: Record<KeySettings['profile'], Map<string, Dialect>> = {
  acp: new Map(VERSIONS.map((version) => [version.id, { ...version, completedStatus: 200 }])),
  // ChatGPT dates the first version a little earlier.
  openai: new Map(
    [{ ...v2025_09_29, id: '2025-09-12' }, ...VERSIONS].map((version) => [
      version.id,
      { ...version, completedStatus: 201, keyReusedStatus: 409 },
    ]),
  ),
};

const MIN_STRICT_KEY_CHARS = 16;

function checkStrictHeaders(request: FastifyRequest): void {
  const needs = (what: string) => new Refusal('invalid', 'missing_header', `This key must send ${what}.`);
  if (!header(request, 'request-id')) throw needs('a Request-Id header');
  if (timestampOf(request) === undefined) throw needs('a Timestamp header in RFC 3339');
  if (request.method === 'POST' && (header(request, 'idempotency-key') ?? '').length < MIN_STRICT_KEY_CHARS) {
    throw needs(`an Idempotency-Key of ${MIN_STRICT_KEY_CHARS} characters or more`);
  }
}

/** Chooses the dialect, and refuses a request that lacks a header which the version or the key requires. */
export function dialectFor(request: FastifyRequest, settings: KeySettings): Dialect {
  const asked = header(request, 'api-version');
  const dialects = DIALECTS[settings.profile];
  const dialect = dialects.get(asked ?? '');
  if (!dialect) {
    const [code, fault] = asked
      ? ['unsupported_api_version', 'is not supported']
      : ['missing_api_version', 'is required'];
    throw new Refusal(
      'invalid',
      code,
      `The API-Version header ${fault}. Send one of: ${[...dialects.keys()].join(', ')}.`,
    );
  }
  if (
    request.method === 'POST' &&
    (dialect.requiresIdempotencyKey || settings.strict_headers) &&
    !header(request, 'idempotency-key')
  ) {
    throw new Refusal('invalid', 'idempotency_key_required', 'The Idempotency-Key header is required on every POST.');
  }
  if (settings.strict_headers) checkStrictHeaders(request);
  return dialect;
}
