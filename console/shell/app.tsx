import { useEffect, useState } from 'react';
import { Redirect, Router, useLocation } from 'wouter';
import { BASE_PATH } from '../api/client.ts';
import { Empty, Failed } from '../parts/states.tsx';
import { SignOut } from './account.tsx';
import { Frame } from './frame.tsx';
import { useWhoIsHere } from './session.ts';
import { Place, type Session } from './shop.ts';
import { Entrance, FollowLink, SignIn } from './sign-in.tsx';

/** A link's token, which is taken out of the address at once so that it stays out of the history. */
function useLinkToken() {
  const [token, setToken] = useState<string>();
  useEffect(() => {
    function take() {
      const found = new URLSearchParams(location.hash.slice(1)).get('token');
      if (!found) return;
      history.replaceState(null, '', location.pathname);
      setToken(found);
    }
    take();
    addEventListener('hashchange', take);
    return () => removeEventListener('hashchange', take);
  }, []);
  return [token, () => setToken(undefined)] as const;
}

function Shops({ session }: { session: Session }) {
  const [, id] = useLocation()[0].split('/');
  const shop = session.shops.find((mine) => mine.id === id);
  const [first] = session.shops;
  if (shop) {
    return (
      <Place value={{ session, shop }}>
        <Router base={`/${shop.id}`}>
          <Frame />
        </Router>
      </Place>
    );
  }
  if (first && !id) return <Redirect to={`/${first.id}`} replace />;
  return (
    <Entrance title={first ? 'This is not one of your shops' : 'You have no shop yet'}>
      <Empty title={`You are signed in as ${session.name}`}>
        Ask an owner of the shop to invite you. {first && <a href={`${BASE_PATH}/console/`}>Go to {first.name}</a>}
      </Empty>
      <SignOut />
    </Entrance>
  );
}

export function App() {
  const [token, dropToken] = useLinkToken();
  const { data: session, error, refetch } = useWhoIsHere();
  if (token) return <FollowLink key={token} token={token} done={dropToken} />;
  if (session) return <Shops session={session} />;
  if (session === null) return <SignIn />;
  return (
    error && (
      <Entrance title="Console">
        <Failed error={error} retry={refetch} />
      </Entrance>
    )
  );
}
