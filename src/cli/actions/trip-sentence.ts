import { z } from 'zod';
import { createModel, parseJsonObject } from '../../assistants/model.ts';
import { tripFields } from '../../assistants/planner/request.ts';
import { SetupError } from '../../platform/setup-error.ts';
import { printable } from '../output.ts';

const TIMEOUT_MS = 60_000;
const TOOL = 'describe_trip';

function instructions(now: Date): string {
  const today = `${now.toLocaleDateString('en', { weekday: 'long' })}, ${now.toLocaleDateString('sv')}`;
  return `Today is ${today}. Call ${TOOL} with what the traveller says of their trip. Leave out whatever they do not say.`;
}

/** Keeps each field that is one of a trip's and well formed. The planner asks for whatever that leaves missing. */
const soundFieldsOf = (said: object): object =>
  Object.assign({}, ...Object.entries(said).map(([field, value]) => tripFields.safeParse({ [field]: value }).data));

/** A model turns a sentence into places and dates. It is given no tool that acts, and sees no key and no person. */
export async function readSentence(sentence: string, env = process.env): Promise<object> {
  const { TILLGATE_MODEL: model, TILLGATE_MODEL_URL: url, TILLGATE_MODEL_KEY: key } = env;
  if (!model || !url) {
    throw new SetupError(
      'A sentence needs a model: set TILLGATE_MODEL, TILLGATE_MODEL_URL and TILLGATE_MODEL_KEY. Or use --from, --to and --depart.',
    );
  }
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(tripFields);
  const { toolCalls } = await createModel({ name: model, url, key })
    .complete(
      {
        messages: [
          { role: 'system', content: instructions(new Date()) },
          { role: 'user', content: sentence },
        ],
        tools: [{ type: 'function', function: { name: TOOL, parameters } }],
        tool_choice: { type: 'function', function: { name: TOOL } },
      },
      AbortSignal.timeout(TIMEOUT_MS),
    )
    .catch((error: Error) => {
      throw new SetupError(`${model} at TILLGATE_MODEL_URL did not answer: ${printable(error.message)}`);
    });
  return soundFieldsOf(parseJsonObject(toolCalls[0]?.function.arguments ?? ''));
}
