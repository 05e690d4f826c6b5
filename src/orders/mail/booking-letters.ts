import { displayMoney } from '../../core/display-money.ts';
import type { Exchange } from '../../core/exchange.ts';
import type { Disruption, Order, OrderChange, Remedy } from '../../core/order.ts';
import type { Shop } from '../../shops/shop.ts';
import type { Paper } from '../../verticals/port.ts';
import { actionOf, entriesOf, statementOf } from '../papers/statement.ts';
import { entryRows, type Letter, totalRows } from './letters.ts';

/** A booking as it stands when its mail is sent, so that no mail can carry a ticket that has been replaced. */
interface Booked {
  shop: Shop;
  order: Order;
  paper: Paper;
  code: string;
}

const isLive = (order: Order): boolean => order.canceledAtMs === undefined;

const documentOf = ({ kind }: Paper): string => kind.toLowerCase();

export function bookedLetter({ shop, order, paper, code }: Booked): Letter {
  const { quote } = order.sale;
  return {
    subject: `Booking ${code} with ${shop.name} is confirmed`,
    heading: 'Your booking is confirmed',
    opening: `${paper.headline}.${isLive(order) ? ` Your ${documentOf(paper)} is attached.` : ''}`,
    code,
    paper: isLive(order) ? paper : undefined,
    lines: entryRows(entriesOf(quote), quote.currency),
    totals: totalRows(quote),
  };
}

export function canceledLetter({ shop, code }: Booked): Letter {
  return {
    subject: `Booking ${code} with ${shop.name} is cancelled`,
    heading: 'Your booking is cancelled',
    opening: `${shop.name} has cancelled booking ${code}. We will write again when any refund has been sent.`,
    lines: [],
    totals: [],
  };
}

export function changedLetter(booked: Booked, { quote }: OrderChange): Letter {
  const { shop, order, paper, code } = booked;
  const exchange = quote.exchange as Exchange;
  const { groups, balanceMinor } = statementOf(order, quote, exchange);
  const balance = displayMoney(Math.abs(balanceMinor), quote.currency);
  const asked = `Done as you asked: ${exchange.summary}`;
  const refund = balanceMinor < 0 ? ` We will write again when ${balance} has been sent back.` : '';
  const entries = groups.flatMap((group) => group.entries);
  const total = { label: balanceMinor < 0 ? 'Refund' : 'Paid', amount: balance, main: true };
  const money = { lines: entryRows(entries, quote.currency), totals: entries.length > 0 ? [total] : [] };
  if (exchange.ends) return { ...canceledLetter(booked), opening: asked + refund, ...money };
  const attached = isLive(order) ? ` Your new ${documentOf(paper)} is attached, and replaces the old one.` : '';
  return {
    subject: `Booking ${code} with ${shop.name} has changed`,
    heading: 'Your booking has changed',
    opening: asked + attached + refund,
    code,
    paper: isLive(order) ? paper : undefined,
    ...money,
  };
}

export function disruptedLetter(
  { shop, order, code }: Booked,
  { notice, remedies }: Disruption,
  linkTo: (remedy: Remedy) => string,
): Letter {
  const choice =
    remedies.length > 0 ? ' You can choose one of these at no cost. Nothing changes until you confirm.' : '';
  return {
    subject: `${shop.name} has had to change booking ${code}`,
    heading: 'We have had to change your booking',
    opening: `We are sorry. ${notice}${choice}`,
    code,
    options: remedies.map((remedy) => ({
      summary: remedy.summary,
      action: actionOf(remedy, order.sale.quote.currency),
      url: linkTo(remedy),
    })),
    lines: [],
    totals: [],
  };
}
