import { Search } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import { useRead } from '../api/hooks.ts';
import { Picker } from '../parts/filters.tsx';
import { Badge } from '../parts/text.tsx';
import { sentence } from '../parts/words.ts';
import { SignOut } from './account.tsx';
import { useDestinations } from './screens.tsx';
import { useSession, useShop } from './shop.ts';

const MAX_COUNTED = 99;

/** How many things wait behind each entry. */
function useWaiting(): Record<string, string | undefined> {
  const shown = (page?: { data: unknown[]; next_cursor: string | null }) =>
    page?.data.length ? `${page.data.length}${page.next_cursor ? '+' : ''}` : undefined;
  return {
    '/approvals': shown(useRead('GET {s}/approvals', { query: { status: 'pending', limit: MAX_COUNTED } }).data),
    '/desk': shown(useRead('GET {s}/cases', { query: { limit: MAX_COUNTED } }).data),
  };
}

export function Menu({ find, leave }: { find: () => void; leave?: () => void }) {
  const { name, shops, sandbox } = useSession();
  const shop = useShop();
  const waiting = useWaiting();
  const [path, go] = useLocation();
  const section = `/${path.split('/')[1]}`;
  return (
    <div className="menu">
      <div className="brand">Tillgate {sandbox && <Badge status="sandbox" tone="warn" />}</div>
      <Picker
        label="Shop"
        value={shop.id}
        options={shops.map(({ id, name }) => [id, name])}
        onChange={(id) => go(`~/console/${id}${section}`)}
      />
      <button type="button" className="find" aria-keyshortcuts="/ Control+K Meta+K" onClick={find}>
        <Search /> Search <kbd>/</kbd>
      </button>
      <nav aria-label="Screens">
        {useDestinations().map((group) => (
          <ul key={group[0]?.[0]}>
            {group.map(([href, label, Icon]) => (
              <li key={href}>
                <Link href={href} aria-current={href === section ? 'page' : undefined} onClick={leave}>
                  <Icon /> {label} {waiting[href] && <Badge status={waiting[href]} tone="warn" />}
                </Link>
              </li>
            ))}
          </ul>
        ))}
      </nav>
      <div className="me">
        <Link href="/account" title={name} onClick={leave}>
          {name}
          <small>{sentence(shop.role)}</small>
        </Link>
        <SignOut />
      </div>
    </div>
  );
}
