import { type Question, tripRequest } from '../../assistants/planner/request.ts';
import { SetupError } from '../../platform/setup-error.ts';
import type { Terminal } from '../terminal.ts';

export interface TripOptions {
  from?: string;
  to?: string;
  depart?: string;
  return?: string;
  cabin?: string;
  hotel?: boolean;
  refundable?: boolean;
  traveller?: string[];
  passenger?: string[];
  email?: string;
  why?: string;
  search?: boolean;
}

type Draft = Record<string, unknown>;

function passengerOf(text: string) {
  const [, names, date_of_birth] = /^(.*?)[\s,]*(\d{4}-\d\d-\d\d)?$/.exec(text.trim()) ?? [];
  const words = names?.split(/\s+/) ?? [];
  return { last_name: words.pop(), first_name: words.join(' '), date_of_birth };
}

/** A flag wins over what a model made of the sentence. */
export async function draftOf(sentence: string, options: TripOptions): Promise<Draft> {
  const flagged = {
    origin: options.from,
    destination: options.to,
    departure_date: options.depart,
    return_date: options.return,
    cabin: options.cabin?.toLowerCase().replace(/[ -]/, '_'),
    hotel: options.hotel,
    refundable_only: options.refundable,
    travellers: options.traveller,
    passengers: options.passenger?.map(passengerOf),
    contact: options.email && { email: options.email },
    justification: options.why,
    user_request: sentence || undefined,
    goal: options.search ? 'search' : 'purchase',
  };
  if (sentence.length > 2000) throw new SetupError('Say it in 2,000 characters or fewer.');
  const said = sentence && (await (await import('./trip-sentence.ts')).readSentence(sentence));
  return { ...said, ...JSON.parse(JSON.stringify(flagged)) };
}

/** A copy with a value at a path such as `passengers[0].last_name`. */
function withValue(whole: unknown, [step, ...rest]: string[], value: string): unknown {
  if (step === undefined) return value;
  const copy = (/^\d+$/.test(step) ? [...((whole as unknown[]) ?? [])] : { ...(whole as Draft) }) as Draft;
  copy[step] = withValue(copy[step], rest, value);
  return copy;
}

/** Asks until the answer is well formed. Undefined once there is nobody to ask. */
async function answered(terminal: Terminal, draft: Draft, { field, question }: Question, optional = false) {
  const path = field.split(/[.[\]]+/).filter(Boolean);
  for (let prompt = question; ;) {
    const answer = await terminal.ask(prompt);
    if (!answer && optional) return draft;
    if (answer === undefined) return undefined;
    const next = withValue(draft, path, answer) as Draft;
    const fault = tripRequest.safeParse(next).error?.issues.find((issue) => issue.path.join() === path.join());
    if (!fault) return next;
    prompt = `That will not do (${fault.message}). ${question}`;
  }
}

const RETURN: Question = { field: 'return_date', question: 'Returning on which day (YYYY-MM-DD; blank for one way)?' };

/** The draft with every question answered, or undefined if one was not. */
export async function withAnswers(terminal: Terminal, draft: Draft, missing: Question[]): Promise<Draft | undefined> {
  let filled: Draft | undefined = draft;
  for (const question of missing) {
    // A whole list cannot be typed at one prompt.
    if (!filled || question.field === 'passengers') return undefined;
    filled = await answered(terminal, filled, question);
    if (filled && question.field === 'departure_date' && !filled.return_date && !filled.hotel) {
      filled = await answered(terminal, filled, RETURN, true);
    }
  }
  return filled;
}
