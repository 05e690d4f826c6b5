import { LogOut } from 'lucide-react';
import { write } from '../api/client.ts';
import { Action } from '../parts/action.tsx';
import { Field } from '../parts/form.tsx';
import { Card, Page } from '../parts/page.tsx';
import { Facts } from '../parts/text.tsx';
import { announce } from '../parts/toasts.tsx';
import { sentence } from '../parts/words.ts';
import { signOut } from './session.ts';
import { useSession } from './shop.ts';

export const PasswordField = ({ fresh, ...field }: Parameters<typeof Field>[0] & { fresh?: boolean }) => (
  <Field
    type="password"
    autoComplete={fresh ? 'new-password' : 'current-password'}
    hint={fresh ? '12 characters or more.' : undefined}
    required
    {...field}
  />
);

export const SignOut = () => (
  <button
    type="button"
    className="icon"
    aria-label="Sign out"
    title="Sign out"
    onClick={() => signOut().catch((error) => announce(error.message))}
  >
    <LogOut />
  </button>
);

const ChangePassword = () => (
  <Action
    label="Change password"
    needs="read_only"
    done="Your password is changed."
    submit={(entries) =>
      write('POST /session/password', '', {
        body: { current_password: entries.exact('current_password'), new_password: entries.exact('new_password') },
      })
    }
  >
    <p>You will be signed out everywhere else.</p>
    <PasswordField name="current_password" label="Current password" />
    <PasswordField name="new_password" label="New password" fresh />
  </Action>
);

export function Account() {
  const { name, shops } = useSession();
  const roles = shops.map((shop) => `${shop.name}: ${sentence(shop.role)}`).join('\n');
  return (
    <Page title="Your account" actions={<ChangePassword />}>
      <Card>
        <Facts of={{ Email: name, Roles: roles }} />
      </Card>
    </Page>
  );
}
