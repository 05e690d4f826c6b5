import {
  Settings as Cog,
  FlaskConical,
  House,
  KeyRound,
  LifeBuoy,
  type LucideIcon,
  Package,
  ReceiptText,
  Rss,
  ShoppingCart,
  Stamp,
  Users,
  Webhook,
} from 'lucide-react';
import { Route, Switch } from 'wouter';
import { Page } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';
import { Approvals } from '../screens/approvals.tsx';
import { CaseDetail } from '../screens/desk/case.tsx';
import { Desk } from '../screens/desk/desk.tsx';
import { Feeds } from '../screens/feeds.tsx';
import { Home } from '../screens/home/home.tsx';
import { Grants, Keys } from '../screens/keys/keys.tsx';
import { Policies, PolicyDetail } from '../screens/keys/policies.tsx';
import { Playground } from '../screens/playground/playground.tsx';
import { Imports } from '../screens/products/imports.tsx';
import { Products } from '../screens/products/products.tsx';
import { Orders, Sessions } from '../screens/sales/lists.tsx';
import { OrderDetail } from '../screens/sales/order.tsx';
import { SessionDetail } from '../screens/sales/session.tsx';
import { Settings } from '../screens/settings/settings.tsx';
import { AuditLog, Team } from '../screens/team.tsx';
import { Webhooks } from '../screens/webhooks.tsx';
import { Account } from './account.tsx';
import { useMay, useSession } from './shop.ts';

type Destination = [href: string, label: string, icon: LucideIcon];

/** It needs a key of its own, which only an owner can make. */
function usePlaygroundOpen(): boolean {
  const owner = useMay('owner');
  return useSession().sandbox && owner;
}

/** The menu, in groups. */
export function useDestinations(): Destination[][] {
  const playground: Destination[] = usePlaygroundOpen() ? [['/playground', 'Playground', FlaskConical]] : [];
  return [
    [
      ['/', 'Home', House],
      ['/orders', 'Orders', ReceiptText],
      ['/sessions', 'Sessions', ShoppingCart],
      ['/approvals', 'Approvals', Stamp],
      ['/desk', 'Exception desk', LifeBuoy],
    ],
    [
      ['/products', 'Products', Package],
      ['/feeds', 'Feeds', Rss],
    ],
    [['/keys', 'Keys and policies', KeyRound], ['/webhooks', 'Webhooks', Webhook], ...playground],
    [
      ['/team', 'Team', Users],
      ['/settings', 'Settings', Cog],
    ],
  ];
}

export const Screens = () => (
  <Switch>
    <Route path="/" component={Home} />
    <Route path="/orders" component={Orders} />
    <Route path="/orders/:id">{({ id }) => <OrderDetail key={id} id={id} />}</Route>
    <Route path="/sessions" component={Sessions} />
    <Route path="/sessions/:id">{({ id }) => <SessionDetail key={id} id={id} />}</Route>
    <Route path="/approvals" component={Approvals} />
    <Route path="/desk" component={Desk} />
    <Route path="/desk/:id">{({ id }) => <CaseDetail key={id} id={id} />}</Route>
    <Route path="/products" component={Products} />
    <Route path="/products/imports" component={Imports} />
    <Route path="/feeds" component={Feeds} />
    <Route path="/keys" component={Keys} />
    <Route path="/keys/grants" component={Grants} />
    <Route path="/keys/policies" component={Policies} />
    <Route path="/keys/policies/:id">{({ id }) => <PolicyDetail key={id} id={id} />}</Route>
    <Route path="/webhooks" component={Webhooks} />
    {usePlaygroundOpen() && <Route path="/playground" component={Playground} />}
    <Route path="/team" component={Team} />
    <Route path="/team/audit" component={AuditLog} />
    <Route path="/settings" component={Settings} />
    <Route path="/account" component={Account} />
    <Route>
      <Page title="Not found" back={['Home', '/']}>
        <Empty title="There is no screen at this address" />
      </Page>
    </Route>
  </Switch>
);
