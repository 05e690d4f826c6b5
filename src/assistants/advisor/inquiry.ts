import type { Brief, Finding, Option, Tool, ToolCall, ToolName } from './port.ts';

/** One reading of one case. Every tool call goes through it, so none is unrecorded, or about another case. */
export class Inquiry {
  readonly calls: ToolCall[] = [];
  readonly brief: Brief;
  readonly tools: readonly Tool[];

  constructor(brief: Brief, tools: readonly Tool[]) {
    this.brief = brief;
    this.tools = tools;
  }

  /** The same question is put to its tool only once. */
  async ask(name: ToolName, args: Record<string, unknown> = {}): Promise<Finding> {
    const earlier = this.calls.find(
      (call) => call.tool === name && JSON.stringify(call.arguments) === JSON.stringify(args),
    );
    if (earlier) return earlier.result;
    const result = await (this.tools.find((tool) => tool.name === name) as Tool).read(this.brief.id, args);
    this.calls.push({ tool: name, arguments: args, result });
    return result;
  }

  returned(optionId: string): Option | undefined {
    return this.calls.flatMap(({ result }) => result.options).find(({ id }) => id === optionId);
  }
}
