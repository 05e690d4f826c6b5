// All that the advisor is given: a case, and tools that read. It answers with some of what those tools returned.
import type { z } from 'zod';

export const MAX_PROPOSALS = 3;

export type ToolName =
  | 'summarise_case'
  | 'classify_failure'
  | 'search_alternate_flights'
  | 'search_alternate_hotels'
  | 'list_contracted_inventory'
  | 'cost_of_relaxing_policy';

export type Failure = 'flight_lost' | 'flight_altered' | 'no_rooms' | 'out_of_policy' | 'unsettled' | 'nothing_to_do';

/** Its summary quotes agents and providers, so it may say anything. It names nobody. */
export interface Brief {
  id: string;
  kind: string;
  summary: string;
}

/** Something that an operator could do. A tool words it and costs it, and the advisor can only choose it. */
export interface Option {
  id: string;
  action: { type: string };
  summary: string;
  costMinor: number;
  currency: string;
  costNote: string;
}

export interface Finding {
  facts: { failure?: Failure; [name: string]: unknown };
  options: Option[];
}

export interface Tool {
  name: ToolName;
  description: string;
  input: z.ZodObject;
  read(caseId: string, args: Record<string, unknown>): Promise<Finding>;
}

export interface ToolCall {
  tool: ToolName;
  arguments: Record<string, unknown>;
  result: Finding;
}
