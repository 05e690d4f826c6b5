import { z } from 'zod';

/** Any API that implements OpenAI's chat completions. */
export interface ModelSettings {
  name: string;
  url: string;
  key?: string;
}

/** Other providers add fields to a call, such as a signature, and require them back. */
const toolCallSchema = z.looseObject({
  id: z.string().default(''),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

type ToolCall = z.output<typeof toolCallSchema>;

export type ChatMessage =
  | { role: 'system' | 'user'; content: string }
  | { role: 'assistant'; tool_calls: ToolCall[] }
  | { role: 'tool'; tool_call_id: string; content: string };

export interface ChatTool {
  type: 'function';
  function: { name: string; description?: string; parameters: object };
}

interface ChatRequest {
  messages: ChatMessage[];
  tools: ChatTool[];
  tool_choice: 'required' | { type: 'function'; function: { name: string } };
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

interface Completion extends Usage {
  /** Empty if the reply has none, or has a malformed one. */
  toolCalls: ToolCall[];
}

export interface Model {
  name: string;
  /** Sends one request, without retries. */
  complete(chat: ChatRequest, signal: AbortSignal): Promise<Completion>;
}

/** Its message omits the response body, in which a provider may quote the key. */
export class ModelApiError extends Error {
  readonly status: number;

  constructor({ status, statusText }: Response) {
    super(`${status} ${statusText}`);
    this.status = status;
  }
}

const tokenCountSchema = z.coerce.number().transform(Math.trunc).catch(0);

// Each part has a default, because a provider bills the tokens of a reply that cannot be used.
const responseSchema = z
  .object({
    usage: z
      .object({ prompt_tokens: tokenCountSchema, completion_tokens: tokenCountSchema })
      .optional()
      .catch(undefined),
    choices: z.array(z.object({ message: z.object({ tool_calls: z.array(toolCallSchema) }) })).catch([]),
  })
  .catch({ choices: [] });

export const createModel = ({ name, url, key }: ModelSettings): Model => ({
  name,
  async complete(chat: ChatRequest, signal: AbortSignal): Promise<Completion> {
    const response = await fetch(`${url.replace(/\/$/, '')}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ ...chat, model: name }),
      signal,
    });
    const body = await response.text();
    if (!response.ok) throw new ModelApiError(response);
    const { usage, choices } = responseSchema.parse(parseJsonObject(body));
    return {
      toolCalls: choices[0]?.message.tool_calls ?? [],
      inputTokens: usage?.prompt_tokens ?? 0,
      outputTokens: usage?.completion_tokens ?? 0,
    };
  },
});

/** Parses a model's output, which may be anything. Invalid JSON gives an empty object. */
export function parseJsonObject(text: string): object {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}
