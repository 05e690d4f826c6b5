import { setTimeout as sleep } from 'node:timers/promises';
import type { CallToolRequest, CallToolResult } from '@modelcontextprotocol/server';
import type { FastifyError } from 'fastify';
import { Refusal } from '../../core/refusal.ts';
import { SECOND_MS } from '../../platform/time.ts';
import type { Services } from '../door.ts';
import { agentSessionOf } from '../http/access.ts';
import { describeFailure, markReplayed } from '../http/errors.ts';
import { invoke, type Operation } from '../operations/operation.ts';
import type { Visit } from './visit.ts';

const TWIN_AHEAD = ['idempotency_in_flight', 'payment_in_progress'];
const TWIN_WAIT_MS = 15 * SECOND_MS;

/** Clients show the model one or the other, so each holds all of it. */
const resultOf = (body: object): CallToolResult => ({
  content: [{ type: 'text', text: JSON.stringify(body) }],
  structuredContent: body,
});

export const errorResult = (body: object): CallToolResult => ({ ...resultOf(body), isError: true });

function failureResult(error: FastifyError, { request, reply }: Visit): CallToolResult {
  const { body, details } = describeFailure(error, request, reply);
  // A model never sees a header.
  const wait = reply.hasHeader('retry-after') && { retry_after_seconds: Number(reply.getHeader('retry-after')) };
  return errorResult({ code: body.code, message: body.message, param: body.param, ...wait, ...details });
}

/** Clients send a call twice, and may show the model either answer. So the second waits for the first one's outcome. */
async function behindTwin<T>(send: () => Promise<T>, startedAtMs = Date.now()): Promise<T> {
  return send().catch(async (error) => {
    const waitedMs = Date.now() - startedAtMs;
    if (!(error instanceof Refusal && TWIN_AHEAD.includes(error.code)) || waitedMs >= TWIN_WAIT_MS) throw error;
    await sleep(Math.max(20, waitedMs / 4));
    return behindTwin(send, startedAtMs);
  });
}

export async function runTool(
  services: Services,
  visit: Visit,
  operation: Operation,
  { arguments: given, _meta }: CallToolRequest['params'],
): Promise<CallToolResult> {
  // ChatGPT cannot set a header, and names its conversation here.
  const conversation = _meta?.['openai/session'];
  const agentSession = agentSessionOf(visit.request, typeof conversation === 'string' ? conversation : undefined);
  try {
    const { value, replayed } = await behindTwin(() => invoke(services, operation, visit.caller, given, agentSession));
    if (replayed) markReplayed(visit.reply);
    const shortfall = operation.shortfall?.(value);
    return shortfall ? errorResult({ ...shortfall, ...value }) : resultOf(value);
  } catch (error) {
    if (!(error instanceof Refusal && error.kind === 'unauthenticated'))
      return failureResult(error as FastifyError, visit);
    visit.revoked = error;
    throw error;
  }
}
