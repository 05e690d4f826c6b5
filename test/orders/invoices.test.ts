import { extractText } from 'unpdf';
import { describe, expect, test } from 'vitest';
import { financialYear } from '../../src/orders/invoices/numbering.ts';
import { useFleet } from '../support/fleet.ts';
import { gstinIn } from '../support/gstin.ts';
import { ADMIN_KEY, onPostgres } from '../support/installation.ts';
import { waitUntil } from '../support/tillgate.ts';

const fleet = useFleet();

const BUYER_GSTIN = '29AAGCB7383J1Z4';
const IRN = 'ab'.repeat(32);
const MUMBAI = {
  name: 'Test Buyer',
  line_one: '1 Marine Drive',
  city: 'Mumbai',
  state: 'Maharashtra',
  country: 'IN',
  postal_code: '400020',
};
const BENGALURU = { ...MUMBAI, line_one: '5 Residency Road', city: 'Bengaluru', state: 'KA', postal_code: '560025' };
const company = (tax_id, name = 'Buyer Traders') => ({ email: 'buyer@example.com', company: { name, tax_id } });
const B2B = { address: BENGALURU, buyer: company(BUYER_GSTIN), items: { mug: 3, tea: 1 } };

const TAX = { rates: [{ country: 'IN', percent: '5' }] };
const E_INVOICING = {
  seller: {
    legal_name: 'Test Shop LLP',
    address: { line_one: '2 Fort Street', city: 'Mumbai', postal_code: '400001' },
  },
  tax: { ...TAX, e_invoice: true, hsn: '9505', on_shipping: true },
  shipping: [{ id: 'post', title: 'Post', amount: 4900 }],
  discounts: [{ percent: '10' }],
};

let shopsOpened = 0;

/** Each has a GSTIN of its own, and so its own numbers, unless its `tax` says otherwise. */
async function openShop(fields) {
  const tax = { gstin: gstinIn(27, ++shopsOpened), ...(fields?.tax ?? TAX) };
  const shop = await fleet.openShop({
    currency: 'inr',
    country: 'IN',
    shipping: [{ id: 'post', title: 'Post', amount: 0 }],
    products: 'id,title,price,hsn\nmug,Mug,1519,6912\ntea,Tea,333.33,902\ngift,Gift,1,',
    ...fields,
    tax,
  });
  return Object.assign(shop, { gstin: tax.gstin });
}

/** Waits for the shop to have so many documents, and answers them oldest first. */
const documentsOf = (shop, count) =>
  waitUntil(async () => {
    const documents = await shop.list('invoices');
    expect(documents).toHaveLength(count);
    return documents.reverse();
  });

async function sell(shop, fields) {
  const { order } = await shop.agent.buy({ address: MUMBAI, ...fields });
  return waitUntil(async () => {
    const { data } = (await shop.admin('GET', `/invoices?order_id=${order.id}`)).body;
    expect(data).toHaveLength(1);
    return data[0];
  });
}

async function pagesOf(shop, { id }) {
  const url = `${shop.server.url}/admin/v1/shops/${shop.id}/invoices/${id}/pdf`;
  const response = await fetch(url, { headers: { authorization: `Bearer ${ADMIN_KEY}` } });
  expect(response.headers.get('content-type')).toBe('application/pdf');
  const bytes = new Uint8Array(await response.arrayBuffer());
  const { text } = await extractText(bytes);
  return text.map((page) => page.replace(/\s+/g, ' '));
}

async function expectToSay(shop, document, ...phrases) {
  const text = (await pagesOf(shop, document)).join(' ');
  for (const phrase of phrases) expect(text).toContain(phrase);
}

const numbered = (type, serial) => `${type}/${financialYear(Date.now())}/${String(serial).padStart(5, '0')}`;
const serialsOf = (documents) => documents.map(({ number }) => Number(number.split('/')[2])).sort((a, b) => a - b);
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

test('shipping is invoiced and credited at each rate of the goods', async () => {
  const rates = [
    { country: 'IN', percent: '18' },
    { country: 'IN', class: 'tea', percent: '5' },
  ];
  const shop = await openShop({
    ...E_INVOICING,
    tax: { rates, e_invoice: true, hsn: '9505' },
    shipping: [{ id: 'post', title: 'Post', amount: 10_000 }],
    discounts: [],
    products: 'id,title,price,hsn,tax_class\nmug,Mug,100,6912,\ntea,Tea,100,0902,tea',
  });
  const invoice = await sell(shop, B2B);
  await shop.admin('POST', `/orders/${invoice.order_id}/cancel`, {});
  for (const { id } of await documentsOf(shop, 2)) {
    const { ItemList, ValDtls } = (await shop.admin('GET', `/invoices/${id}/e-invoice`)).body;
    expect(ItemList.slice(2)).toMatchObject([
      { PrdDesc: 'Shipping: Post', HsnCd: '6912', GstRt: 18, AssAmt: 75, IgstAmt: 13.5, TotItemVal: 88.5 },
      { PrdDesc: 'Shipping: Post', HsnCd: '0902', GstRt: 5, AssAmt: 25, IgstAmt: 1.25, TotItemVal: 26.25 },
    ]);
    expect(ValDtls).toMatchObject({ AssVal: 500, IgstVal: 73.75, TotInvVal: 573.75 });
  }
});

describe('a checkout', () => {
  test('names its GST, and breaks it down in the versions that can', async () => {
    const { agent } = await openShop();
    const taxOf = async (version) =>
      (await agent.speaking(version).open({ address: MUMBAI })).totals.find(({ type }) => type === 'tax');
    const row = { type: 'tax', display_text: 'Tax (5% GST)', amount: 7596 };
    const breakdown = ['CGST', 'SGST'].map((jurisdiction) => ({ jurisdiction, rate: 0.025, amount: 3798 }));
    expect(await taxOf('2026-01-16')).toEqual(row);
    expect(await taxOf('2026-01-30')).toEqual({ ...row, breakdown });
  });

  test('takes no money with a mistyped GSTIN, and no GSTIN after the money', async () => {
    const shop = await openShop();
    const { id, messages } = await shop.agent.open({ address: MUMBAI, buyer: company('29AAGCB7383J1Z5', '') });
    expect(messages).toMatchObject([{ code: 'invalid', param: '$.buyer.company.tax_id' }]);
    await shop.agent.complete(id);
    expect(shop.charges()).toEqual([]);

    await shop.agent.update(id, { buyer: company('') });
    expect((await shop.agent.complete(id)).body.status).toBe('completed');
    expect((await shop.agent.update(id, { buyer: company(BUYER_GSTIN) })).status).toBe(405);
    expect((await documentsOf(shop, 1))[0]).not.toHaveProperty('buyer_gstin');
  });

  test('sells products whose HSN codes come from a file or a patch', async () => {
    const shop = await openShop();
    expect((await shop.import('id,title,price,hsn\npen,Pen,1,pens')).body.skipped[0].reason).toContain('hsn "pens"');
    expect((await shop.admin('PATCH', '/products/gift', { hsn: '12' })).body.param).toBe('$.hsn');
    await shop.admin('PATCH', '/products/gift', { hsn: '998439' });
    expect((await shop.list('products')).map(({ hsn }) => hsn)).toEqual(['998439', '6912', '0902']);
  });
});

describe('an invoice', () => {
  test('says what the rules ask for, and the same after the shop has changed', async () => {
    const shop = await openShop();
    const invoice = await sell(shop);
    await shop.change({ name: 'Renamed', tax: {} });
    await expectToSay(
      shop,
      invoice,
      'Tax invoice',
      numbered('INV', 1),
      'Test Shop',
      `GSTIN ${shop.gstin}`,
      '1 Marine Drive',
      'Place of supply Maharashtra (27)',
      'Reverse charge No',
      '6912',
      'Taxable value ₹1,519.00',
      'CGST at 2.5% ₹37.98',
      'SGST at 2.5% ₹37.98',
      'Total ₹1,594.96',
      'Ninety Four and Ninety Six Paise Only',
    );
  });

  test('for an export bears no GST, and the endorsement', async () => {
    const shop = await openShop();
    const invoice = await sell(shop, {
      address: { ...MUMBAI, name: 'Zoë Łukasz', city: 'Köln', state: '', country: 'DE' },
    });
    await expectToSay(
      shop,
      invoice,
      'Zoë Łukasz',
      'Outside India: Germany',
      'SUPPLY MEANT FOR EXPORT',
      'Total ₹1,519.00',
    );
  });

  test('of 100 long lines runs over pages and loses none', async () => {
    const title = 'हस्तनिर्मित श्री कृष्ण मूर्ति with a café finish and a name that goes on and on';
    const rows = upTo(100).map((n) => `p${n},${title} No${n}.,${n * 9999},83062910`);
    const shop = await openShop({ products: ['id,title,price,hsn', ...rows].join('\n') });
    const items = Object.fromEntries(upTo(100).map((n) => [`p${n}`, 1]));
    const pages = await pagesOf(
      shop,
      await sell(shop, { items, address: { ...MUMBAI, name: 'भारत', line_two: 'W'.repeat(256) } }),
    );
    expect(pages.join().match(/No\d+\./g)).toEqual(upTo(100).map((n) => `No${n}.`));
    expect(pages[0]).toContain('भारत');
    expect(pages[1]).toContain('HSN/SAC');
    expect(pages.at(-1)).toContain(`Page ${pages.length} of ${pages.length}`);
  });

  test('is not issued without a GSTIN, nor shown to another shop', async () => {
    const [plain, shop] = [await openShop({ tax: { ...TAX, gstin: undefined } }), await openShop()];
    await plain.agent.buy({ address: MUMBAI });
    const { id } = await sell(shop);
    expect(await plain.list('invoices')).toEqual([]);
    expect((await plain.admin('GET', `/invoices/${id}/pdf`)).status).toBe(404);
  });
});

describe('a refund', () => {
  test('gets a credit note that cites the invoice, and the notes of a whole refund add up to it', async () => {
    const shop = await openShop(E_INVOICING);
    const invoice = await sell(shop, B2B);
    const refund = async (body) => (await shop.admin('POST', `/orders/${invoice.order_id}/refunds`, body)).body;
    const { amount } = await refund({ line_items: [{ id: 'li_mug', quantity: 1 }], reason: 'Suspected fraud' });
    await refund({ amount: invoice.total - amount });
    const [, ...notes] = await documentsOf(shop, 3);
    expect(notes[0]).toMatchObject({ kind: 'credit_note', number: numbered('CRN', 1), total: amount });
    await expectToSay(shop, notes[0], 'Credit note', `Against invoice ${invoice.number}`, BUYER_GSTIN, 'IGST at 5%');
    expect((await pagesOf(shop, notes[0])).join()).not.toContain('fraud');

    const [sold, first, second] = await Promise.all(
      [invoice, ...notes].map(async ({ id }) => (await shop.admin('GET', `/invoices/${id}/e-invoice`)).body),
    );
    expect(first).toMatchObject({ DocDtls: { Typ: 'CRN' }, RefDtls: { PrecDocDtls: [{ InvNo: invoice.number }] } });
    for (const value of ['AssVal', 'IgstVal', 'TotInvVal']) {
      expect(first.ValDtls[value] + second.ValDtls[value]).toBeCloseTo(sold.ValDtls[value], 2);
    }
  });

  test('that fails after its credit note is taken back by a debit note', async () => {
    const shop = await openShop();
    const invoice = await sell(shop);
    await shop.admin('POST', `/orders/${invoice.order_id}/refunds`, { amount: 10_500 });
    await documentsOf(shop, 2);
    fleet.stripe.settleRefund(shop.stripeKey, shop.refunds()[0].id, 'failed');
    for (const event of shop.events()) await shop.deliver(event);
    const [, , note] = await documentsOf(shop, 3);
    expect(note).toMatchObject({ kind: 'debit_note', total: 10_500, original_number: invoice.number });
    await expectToSay(shop, note, `Reverses credit note ${numbered('CRN', 1)}`);
  });
});

describe('an e-invoice', () => {
  const qrCode = (claims) =>
    `e30.${Buffer.from(JSON.stringify({ data: JSON.stringify(claims) })).toString('base64url')}.${'sig'.repeat(230)}`;

  test('has the sale in exact rupees', async () => {
    const shop = await openShop(E_INVOICING);
    const { id, number } = await sell(shop, B2B);
    expect((await shop.admin('GET', `/invoices/${id}/e-invoice`)).body).toMatchObject({
      Version: '1.1',
      TranDtls: { TaxSch: 'GST', SupTyp: 'B2B' },
      DocDtls: { Typ: 'INV', No: number, Dt: expect.stringMatching(/^\d\d\/\d\d\/\d{4}$/) },
      SellerDtls: { Gstin: shop.gstin, LglNm: 'Test Shop LLP', Loc: 'Mumbai', Pin: 400001, Stcd: '27' },
      BuyerDtls: { Gstin: BUYER_GSTIN, LglNm: 'Buyer Traders', Pin: 560025, Stcd: '29', Pos: '29' },
      ItemList: [
        {
          SlNo: '1',
          IsServc: 'N',
          HsnCd: '6912',
          Qty: 3,
          UnitPrice: 1519,
          TotAmt: 4557,
          Discount: 455.7,
          AssAmt: 4101.3,
          GstRt: 5,
        },
        { HsnCd: '0902', AssAmt: 300, IgstAmt: 15, TotItemVal: 315 },
        { HsnCd: '6912', AssAmt: 49, IgstAmt: 2.45 },
      ],
      ValDtls: { AssVal: 4450.3, IgstVal: 222.52, CgstVal: 0, TotInvVal: 4672.82 },
    });
  });

  test('is refused for a buyer without a GSTIN', async () => {
    const shop = await openShop(E_INVOICING);
    const { status, body } = await shop.admin('GET', `/invoices/${(await sell(shop)).id}/e-invoice`);
    expect([status, body.code]).toEqual([409, 'no_e_invoice']);
  });

  test("gives the shop's HSN code to a product without one", async () => {
    const shop = await openShop(E_INVOICING);
    const { id } = await sell(shop, { ...B2B, items: { gift: 1 } });
    expect((await shop.admin('GET', `/invoices/${id}/e-invoice`)).body.ItemList[0].HsnCd).toBe('9505');
  });

  test('takes its own registration once, and then the PDF shows it', async () => {
    const shop = await openShop(E_INVOICING);
    const invoice = await sell(shop, B2B);
    const ours = { SellerGstin: shop.gstin, DocNo: invoice.number, DocTyp: 'INV', TotInvVal: 4672.82, Irn: IRN };
    const attach = (claims, ack_no = 112_010_036_563_310) =>
      shop.admin('POST', `/invoices/${invoice.id}/registration`, {
        irn: IRN,
        ack_no,
        ack_date: '2027-01-02 14:05:00',
        signed_qr_code: qrCode({ ...ours, ...claims }),
      });
    for (const other of [{ DocNo: 'INV/1' }, { TotInvVal: 4672.83 }, { Irn: 'cd'.repeat(32) }]) {
      expect((await attach(other)).body.code).toBe('registration_mismatch');
    }
    expect((await attach()).body.irn).toBe(IRN);
    expect((await attach()).status).toBe(200);
    expect((await attach({}, 1)).body.code).toBe('already_registered');
    await expectToSay(shop, invoice, IRN, '112010036563310', '2027-01-02 14:05:00');
  });
});

describe('numbers', () => {
  test('have no gaps and no twins when two processes sell at once', async () => {
    const shop = await openShop();
    await Promise.all(upTo(20).map((index) => fleet.either(shop.agent, index).buy({ address: MUMBAI })));
    expect(serialsOf(await documentsOf(shop, 20))).toEqual(upTo(20));
  });

  test.runIf(onPostgres)(
    'are given back by processes that die holding them, and taken once by repeated jobs',
    async () => {
      const shop = await openShop();
      await sell(shop);
      // Reads pass and the insert waits, so each process is killed after a number is taken and before it is used.
      const lock = await fleet.lock('LOCK invoices IN SHARE MODE');
      await Promise.all(upTo(3).map((index) => fleet.either(shop.agent, index).buy({ address: MUMBAI })));
      await waitUntil(async () => expect(await fleet.commitsWaitingForLocks()).toBe(3));
      for (const _ of upTo(2)) {
        await fleet.crash();
        const { first, second } = fleet;
        const restarted = { ...first };
        Object.assign(first, second);
        Object.assign(second, restarted);
      }
      await fleet.query(
        `INSERT INTO outbox (id, shop_id, topic, payload, due_at)
        SELECT id || copy, shop_id, topic, payload, due_at FROM outbox, generate_series(1, 3) copy WHERE topic = 'invoices.issue'`,
      );
      await lock.release();
      await fleet.advance(120);
      await waitUntil(async () =>
        expect(await fleet.query("SELECT FROM outbox WHERE topic = 'invoices.issue'")).toEqual([]),
      );
      expect(serialsOf(await shop.list('invoices'))).toEqual(upTo(4));
    },
  );

  test('belong to a GSTIN, whichever shop sells under it', async () => {
    const [shop, other] = [await openShop(), await openShop()];
    const sales = [await sell(shop), await sell(other)];
    await other.change({ tax: { ...TAX, gstin: shop.gstin } });
    expect(serialsOf([...sales, await sell(other), await sell(shop)])).toEqual([1, 1, 2, 3]);
  });

  test('start again in the next financial year', async () => {
    const shop = await openShop();
    const before = await sell(shop);
    await fleet.advance(366 * 24 * 60 * 60);
    const after = await sell(shop);
    expect(after.number).not.toBe(before.number);
    expect(serialsOf([before, after])).toEqual([1, 1]);
  });
});
