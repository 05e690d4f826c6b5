import { setImmediate as aMoment } from 'node:timers/promises';
import Fastify, { type FastifyReply, type FastifyRequest } from 'fastify';
import { z } from 'zod';
import { parseExactly } from '../../platform/calling.ts';
import { randomHex } from '../../platform/ids.ts';
import { BoundedMap } from '../bounded-map.ts';
import { type Fault, Faults, type Reply } from '../faults.ts';
import { send } from '../gateway-server.ts';
import { Airline } from './airline.ts';
import { need, PssError } from './booking.ts';
import { type Call, STILL_WORKING } from './call.ts';
import { committing } from './committing.ts';
import { selling } from './selling.ts';
import { keyOf, partsOf } from './timetable.ts';

const MAX_ACCOUNTS = 1000;
const ROOT = '/api/nsk';

const signIn = z.object({ credentials: z.object({ username: z.string(), password: z.string() }) });

const errorReply = (status: number, code = 'Error', message = 'The request failed.'): Reply => ({
  status,
  body: JSON.stringify({ errors: [{ code: `nsk:${code}`, message, type: 'Error' }] }),
});

function replyOf(work: () => unknown): Reply {
  try {
    const data = work() ?? null;
    return data === STILL_WORKING ? { status: 202, body: '' } : { status: 200, body: JSON.stringify({ data }) };
  } catch (error) {
    if (error instanceof PssError) return errorReply(error.status, error.code, error.message);
    if (!(error instanceof z.ZodError)) throw error;
    return errorReply(400, 'Validation', `${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  }
}

/** A token takes one call at a time, and every call restarts its idle clock. */
async function onToken(
  airline: Airline | undefined,
  token: string,
  fault: Fault,
  serve: (call: Omit<Call, 'params' | 'input'>) => unknown,
) {
  airline?.catchUp();
  const session = airline?.sessions.get(token);
  if (!airline || !session) return errorReply(401, 'InvalidToken', 'The token is not valid.');
  if (session.busy) {
    airline.counts.concurrent += 1;
    return errorReply(409, 'ConcurrentSessionCall', 'Another request is using this session.');
  }
  session.busy = true;
  try {
    // So that calls which arrive together do overlap.
    await aMoment();
    return await fault.atWork(
      (leavePending) => replyOf(() => serve({ airline, token, session, leavePending })),
      errorReply,
    );
  } finally {
    Object.assign(session, { busy: false, usedAtMs: airline.nowMs() });
  }
}

/** A Navitaire-style passenger service system. Faults go by the path under /api/nsk, and the account's username. */
export async function startPssSimulator(nowMs: () => number = Date.now) {
  const accounts = new BoundedMap<string, Airline>(MAX_ACCOUNTS);
  const faults = new Faults();
  const app = Fastify({ forceCloseConnections: true, routerOptions: { maxParamLength: 500 } });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, bytes, done) =>
    done(null, parseExactly(bytes as Buffer)),
  );

  async function exchange(
    request: FastifyRequest,
    response: FastifyReply,
    username: string,
    serve: (fault: Fault) => Promise<Reply>,
  ) {
    const fault = faults.take(request.method, request.url.slice(ROOT.length).replace(/\?.*/, ''), username);
    send(response, await fault.inTransit(() => serve(fault), errorReply));
  }

  app.post(`${ROOT}/v1/token`, (request, response) => {
    const { username = '', password } = signIn.safeParse(request.body).data?.credentials ?? {};
    const issue = () => {
      const known = accounts.get(username);
      const airline = need(known?.password === password && known, 'Credentials', 'Wrong credentials.');
      const token = keyOf(randomHex(), username);
      airline.sessions.set(token, { usedAtMs: nowMs(), busy: false });
      return { token, idleTimeoutInMinutes: airline.idleMinutes };
    };
    return exchange(request, response, username, (fault) => fault.atWork(() => replyOf(issue), errorReply));
  });

  for (const [route, serve] of Object.entries({ ...selling, ...committing })) {
    const [method = '', path] = route.split(' ');
    app.route({
      method,
      url: `${ROOT}${path}`,
      handler(request, response) {
        const token = request.headers.authorization?.replace('Bearer ', '') ?? '';
        const username = partsOf(token).slice(1).join('~');
        const given = { params: request.params as Call['params'], input: request.body ?? request.query };
        return exchange(request, response, username, (fault) =>
          onToken(accounts.get(username), token, fault, (call) => serve({ ...call, ...given })),
        );
      },
    });
  }

  return {
    url: await app.listen({ host: '127.0.0.1', port: 0 }),
    inject: faults.inject.bind(faults),
    close: () => app.close(),
    /** Honours these credentials, and answers their airline. */
    enrol({ username, password }: { username: string; password: string }): Airline {
      const airline = Object.assign(accounts.get(username) ?? new Airline(password, nowMs), { password });
      accounts.set(username, airline);
      return airline;
    },
  };
}
