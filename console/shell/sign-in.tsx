import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { type Failure, write } from '../api/client.ts';
import type { Entries } from '../parts/entries.ts';
import { Field, Form } from '../parts/form.tsx';
import { Card, Page } from '../parts/page.tsx';
import { Loading, Notice } from '../parts/states.tsx';
import { PasswordField } from './account.tsx';
import { enter } from './session.ts';

export const Entrance = ({ title, children }: { title: string; children: ReactNode }) => (
  <main className="door" tabIndex={-1}>
    <div className="brand">Tillgate</div>
    <Card>
      <Page title={title}>{children}</Page>
    </Card>
  </main>
);

async function signIn(entries: Entries) {
  const body = { email: entries.required('email'), password: entries.exact('password') };
  enter(await write('POST /session', '', { body }));
}

export const SignIn = () => (
  <Entrance title="Sign in">
    <Form confirm="Sign in" submit={signIn}>
      <Field name="email" label="Email" type="email" autoComplete="username" required autoFocus />
      <PasswordField name="password" label="Password" />
    </Form>
    <small>No account, or a lost password? An owner of your shop can send you a link.</small>
  </Entrance>
);

/** The demo's link signs in by itself. An invitation is first refused, with the kind of password that it wants. */
export function FollowLink({ token, done }: { token: string; done: () => void }) {
  const [refusal, setRefusal] = useState<Failure>();
  async function follow(password?: string) {
    enter(await write('POST /session/link', '', { body: { token, password } }));
    done();
  }
  const begin = useEffectEvent(() => follow().catch(setRefusal));
  useEffect(() => void begin(), []);

  if (refusal?.details.code === 'password_required') {
    const { email, new_password } = refusal.details;
    return (
      <Entrance title="Accept your invitation">
        <p className="soft">{refusal.message}</p>
        <Form confirm="Accept and sign in" submit={(entries) => follow(entries.exact('password'))}>
          <Field name="email" label="Email" autoComplete="username" initial={String(email)} readOnly />
          <PasswordField name="password" label="Password" fresh={new_password === true} autoFocus />
        </Form>
      </Entrance>
    );
  }
  return (
    <Entrance title={refusal ? 'This link did not work' : 'Signing you in'}>
      {refusal ? <Notice tone="bad">{refusal.message}</Notice> : <Loading />}
      {refusal && (
        <button type="button" onClick={done}>
          Continue without it
        </button>
      )}
    </Entrance>
  );
}
