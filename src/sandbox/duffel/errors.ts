import type { ApiResponseError, ApiResponseMeta } from '@duffel/api/types';
import type { Reply } from '../faults.ts';
import { newId } from './ids.ts';

export class ApiError extends Error {
  readonly reply: Reply;

  constructor(status: number, type: string, code: string, message: string) {
    super(message);
    const documentation_url = 'https://duffel.com/docs/api/overview/response-handling';
    const errors: ApiResponseError[] = [{ type, code, title: code.replaceAll('_', ' '), message, documentation_url }];
    const meta: ApiResponseMeta = { status, request_id: newId('req') };
    this.reply = { status, body: JSON.stringify({ errors, meta }) };
  }
}

export const invalid = (code: string, message: string) => new ApiError(422, 'validation_error', code, message);

export const invalidState = (code: string, message: string) => new ApiError(422, 'invalid_state_error', code, message);

export const airlineError = (code: string, message: string) => new ApiError(422, 'airline_error', code, message);

export function lookUp<T>(objects: ReadonlyMap<string, T>, id: string): T {
  const object = objects.get(id);
  if (object) return object;
  throw new ApiError(404, 'invalid_request_error', 'not_found', `There is no ${id}.`);
}

const ERRORS_BY_STATUS: Record<number, [type: string, code: string, message: string]> = {
  400: ['invalid_request_error', 'bad_request', 'The request could not be read.'],
  401: ['authentication_error', 'access_token_not_found', 'The simulator takes only duffel_test_… tokens.'],
  404: ['invalid_request_error', 'not_found', 'There is no such resource.'],
  429: ['rate_limit_error', 'rate_limit_exceeded', 'Too many requests.'],
  502: ['airline_error', 'airline_unknown', 'The airline answered with an unexpected error.'],
  503: ['api_error', 'service_unavailable', 'The service is unavailable.'],
  504: ['airline_error', 'airline_timeout', 'The airline did not answer in time.'],
};

/** What Duffel typically says with a status. */
export function errorReply(status: number): Reply {
  const [type, code, message] =
    ERRORS_BY_STATUS[status] ??
    (status >= 500
      ? ['api_error', 'internal_server_error', 'Something went wrong.']
      : ['airline_error', 'offer_no_longer_available', 'The airline refused the request.']);
  return new ApiError(status, type, code, message).reply;
}
