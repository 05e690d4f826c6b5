import { type KeyboardEvent, useState } from 'react';
import { Link } from 'wouter';
import { plural } from '../../src/core/words.ts';
import { useRead } from '../api/hooks.ts';
import { Dialog } from '../parts/dialog.tsx';
import { SearchBox, useSettled } from '../parts/filters.tsx';
import { Notice } from '../parts/states.tsx';
import { joined, money } from '../parts/words.ts';
import { itemsOf } from '../screens/sales/lists.tsx';
import { useDestinations } from './screens.tsx';

type Hit = [href: string, label: string, kind: string];

function useHits(typed: string) {
  const sought = useSettled(typed);
  const parts = { query: { query: sought, limit: 5 } };
  const options = { enabled: sought.length > 1 };
  const orders = useRead('GET {s}/orders', parts, options);
  const sessions = useRead('GET {s}/sessions', parts, options);
  const products = useRead('GET {s}/products', parts, options);
  const screens = useDestinations()
    .flat()
    .filter(([, label]) => label.toLowerCase().includes(typed.toLowerCase()));
  const records: Hit[] = [
    ...(orders.data?.data ?? []).map(
      (order): Hit => [`/orders/${order.id}`, joined([money(order.total, order.currency), itemsOf(order)]), 'Order'],
    ),
    ...(sessions.data?.data ?? []).map(
      ({ id, total, currency, items }): Hit => [`/sessions/${id}`, joined([money(total, currency), items]), 'Session'],
    ),
    ...(products.data?.data ?? []).map(
      ({ id, title }): Hit => [`/products?q=${encodeURIComponent(id)}`, title, 'Product'],
    ),
  ];
  const readings = [orders, sessions, products];
  return {
    // Enter takes the first hit, so none may be left over from earlier words.
    hits: [...screens.map(([href, label]): Hit => [href, label, 'Screen']), ...(sought === typed ? records : [])],
    searching: sought !== typed || readings.some(({ isLoading }) => isLoading),
    error: readings.find(({ error }) => error)?.error,
  };
}

/** The arrows move between the box and the hits, and Enter in the box takes the first hit. */
function steer(event: KeyboardEvent<HTMLElement>): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input, a')];
  const here = stops.indexOf(event.target as HTMLElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) stops.at((here + step) % stops.length)?.focus();
  else if (event.key === 'Enter' && here === 0) stops[1]?.click();
  else return;
  event.preventDefault();
}

export function Finder({ close }: { close: () => void }) {
  const [typed, setTyped] = useState('');
  const { hits, searching, error } = useHits(typed.trim());
  return (
    <Dialog title="Search" wide close={close}>
      <search onKeyDown={steer}>
        <SearchBox label="An order, a buyer, a product or a screen" value={typed} onChange={setTyped} />
        <ul className="found">
          {hits.map(([href, label, kind]) => (
            <li key={href}>
              <Link href={href} onClick={close}>
                <span>{label}</span> <small>{kind}</small>
              </Link>
            </li>
          ))}
        </ul>
        {error && <Notice tone="bad">{error.message}</Notice>}
        <small role="status">{searching ? 'Searching…' : plural(hits.length, 'result')}</small>
      </search>
    </Dialog>
  );
}
