import type { Scope } from '../../authority/oauth/scopes.ts';
import type { Applicant } from '../../authority/oauth/sign-in.ts';
import { type Html, html } from '../../platform/html.ts';
import { isLoopback } from '../../platform/targets.ts';
import { notice, type Page } from '../pages/page.ts';
import { capsSection } from './caps.ts';
import { BLANK, cancel, card, clientName, formTo, type Step } from './sign-in-pages.ts';

const ACCESS: Record<Scope, { title: string; detail: string }> = {
  book: {
    title: 'Search and book',
    detail: 'Search, see your checkouts and orders, and buy, change or cancel in your name.',
  },
  read: {
    title: 'Look only',
    detail: 'Search, and see your checkouts and orders. It cannot buy or change anything.',
  },
};

function accessChoice({ signIn: { asked } }: Step): Html {
  const options = asked.toReversed().map(
    (scope, index) => html`<label class="row choice">
      <input class="dot" type="radio" name="access" value="${scope}" ${index === 0 && 'checked'}>
      <span class="grow">${ACCESS[scope].title}<small>${ACCESS[scope].detail}</small></span></label>`,
  );
  return html`<fieldset><legend>What it may do</legend><div class="choices">${options}</div></fieldset>`;
}

/** A name can be anyone's, so the page also says where the access goes. */
function whereabouts({ redirectUri, publisher }: Applicant): Html {
  const onTheWeb = redirectUri.protocol === 'https:' && !isLoopback(redirectUri);
  const place = html`<strong>${onTheWeb ? redirectUri.host : `${redirectUri.protocol}//${redirectUri.host}`}</strong>`;
  return html`<p>Access goes to ${onTheWeb ? place : html`an app on this device, at ${place}`}.
    <small>${publisher ? html`The app's details come from ${publisher}.` : 'The app chose its own name, and we have not checked it.'}
    Allow only if you started this yourself.</small></p>`;
}

export function consentPage(step: Step, filled = BLANK): Page {
  const { shop, client, person } = step.signIn;
  // Everything that the person decides about the grant is a section of this one form.
  const terms = [accessChoice(step), capsSection(step, filled)];
  return card(
    step,
    'Allow access',
    html`<h1>Let ${clientName(step)} use ${shop.name} for you?</h1>
      <p class="quiet">Signed in as <strong>${person?.email}</strong></p>`,
    html`${notice(filled.errors.access)}
      ${formTo(step, 'allow', html`${terms}${whereabouts(client)}<button class="button">Allow</button>`)}${cancel(step)}`,
  );
}
