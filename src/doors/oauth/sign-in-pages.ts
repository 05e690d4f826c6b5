import { CODE_DIGITS, CODE_MINUTES } from '../../authority/oauth/codes.ts';
import type { SignIn } from '../../authority/oauth/sign-in.ts';
import { type Html, html } from '../../platform/html.ts';
import { type Filled, form, hidden, inputs } from '../pages/form.ts';
import { notice, outcome, type Page } from '../pages/page.ts';

/** All that a page of a sign-in is drawn from. */
export interface Step {
  signIn: SignIn;
  url: string;
  formToken: string;
  /** How this shop's people show who they are. */
  way: 'mail' | 'merchant' | 'none';
  sendsMail: boolean;
  /** Where the sandbox keeps the mail that it does not send. */
  inboxUrl?: string;
}

export const BLANK: Filled = { values: {}, errors: {} };

export const formTo = ({ url, formToken }: Step, path: string, content: Html): Html =>
  form(`${url}/${path}`, html`${hidden('form_token', formToken)}${content}`);

export const clientName = ({ signIn }: Step): Html => html`<bdi>${signIn.client.name}</bdi>`;

export const cancel = (step: Step): Html => formTo(step, 'deny', html`<button class="button plain">Cancel</button>`);

export const card = ({ signIn }: Step, title: string, ...sections: Html[]): Page => ({
  title,
  shop: signIn.shop,
  formLeadsTo: signIn.client.redirectUri.protocol,
  body: html`<div class="card">${sections.map((section) => html`<div class="stack">${section}</div>`)}</div>`,
});

function wayIn(step: Step, filled: Filled): Html {
  const { name } = step.signIn.shop;
  if (step.way === 'none') {
    return html`${notice(`${name} has not set up signing in. It needs TILLGATE_MAIL_URL, or sign_in.oidc in its shop document.`)}`;
  }
  if (step.way === 'merchant') {
    const button = html`<button class="button">Continue with your ${name} account</button>`;
    return html`${notice(filled.errors.merchant)}${formTo(step, 'merchant', button)}`;
  }
  const field = { name: 'email', label: 'Email', type: 'email', autocomplete: 'email' } as const;
  return formTo(step, 'email', html`${inputs([field], filled)}<button class="button">Mail me a code</button>`);
}

export const startPage = (step: Step, filled = BLANK): Page =>
  card(
    step,
    'Sign in',
    html`<h1>Sign in to ${step.signIn.shop.name}</h1>
      <p class="quiet"><strong>${clientName(step)}</strong> wants to connect. Sign in, then choose what it may do.</p>
      ${wayIn(step, filled)}${cancel(step)}`,
  );

export function codePage(step: Step, email: string, filled = BLANK): Page {
  const field = { name: 'code', label: `${CODE_DIGITS}-digit code`, autocomplete: 'one-time-code', numeric: true };
  return card(
    step,
    'Check your mail',
    html`<h1>Check your mail</h1>
      <p class="quiet">We sent a code to <strong>${email}</strong>. It works for ${CODE_MINUTES} minutes.</p>
      ${step.inboxUrl && html`<p>This sandbox keeps its mail in <a href="${step.inboxUrl}" target="_blank">its own inbox</a>.</p>`}
      ${formTo(step, 'code', html`${inputs([field], filled)}<button class="button">Sign in</button>`)}`,
    html`${formTo(step, 'email', html`${hidden('email', email)}<button class="button plain">Send a new code</button>`)}
      <a class="centred" href="${step.url}">Use another address</a>`,
  );
}

const START_AGAIN = 'Go back to your assistant and connect again.';

function failureWords(status: number, detail: string): [heading: string, text: string] {
  if (status === 404)
    return ['This sign-in has ended', `It may have expired, or begun in another browser. ${START_AGAIN}`];
  if (status === 429) return ['Too many tries', 'Wait a minute, then try again.'];
  if (status < 500) return ['This app cannot connect', `Nothing was shared. Its makers may want the reason: ${detail}`];
  return ['Something went wrong on our side', START_AGAIN];
}

export function failurePage(status: number, detail: string): Page {
  const [heading, text] = failureWords(status, detail);
  return { title: heading, body: html`<div class="card">${outcome('alert', heading, text)}</div>` };
}
