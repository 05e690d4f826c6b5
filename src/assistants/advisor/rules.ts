import type { Inquiry } from './inquiry.ts';
import { type Failure, MAX_PROPOSALS, type Option, type ToolName } from './port.ts';

interface Playbook {
  tools: ToolName[];
  /** Each takes the best option of its type that is left. The first three that find one are the proposals. */
  slots: string[];
}

const PLAYBOOKS: Record<Failure, Playbook> = {
  flight_lost: {
    tools: ['search_alternate_flights'],
    slots: ['move_flight', 'move_flight', 'refund_booking', 'close'],
  },
  flight_altered: { tools: ['search_alternate_flights'], slots: ['close', 'move_flight', 'refund_booking'] },
  no_rooms: {
    tools: ['list_contracted_inventory', 'search_alternate_hotels', 'cost_of_relaxing_policy'],
    slots: ['book', 'book', 'book', 'approve_exception', 'close'],
  },
  out_of_policy: {
    tools: [
      'search_alternate_flights',
      'list_contracted_inventory',
      'search_alternate_hotels',
      'cost_of_relaxing_policy',
    ],
    slots: ['book', 'approve_exception', 'close', 'book'],
  },
  unsettled: { tools: [], slots: ['look_up', 'refund_again', 'resolve', 'resolve', 'close'] },
  nothing_to_do: { tools: [], slots: ['close'] },
};

/** The proposals without a model, the best first. */
export async function byRules(inquiry: Inquiry): Promise<Option[]> {
  await inquiry.ask('summarise_case');
  const { facts, options } = await inquiry.ask('classify_failure');
  const { tools, slots } = PLAYBOOKS[facts.failure as Failure];
  const found = [...options];
  for (const name of tools) found.push(...(await inquiry.ask(name)).options);
  const chosen = new Map<string, Option>();
  for (const type of slots) {
    const option = found.find(({ id, action }) => action.type === type && !chosen.has(id));
    if (option) chosen.set(option.id, option);
  }
  return [...chosen.values()].slice(0, MAX_PROPOSALS);
}
