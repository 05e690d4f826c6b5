/** What a run can find. One that `omits` keeps the thing that it names out of the feed. */
const PROBLEMS = {
  no_url: { omits: true, message: 'It has no link. Give it a url, or set feeds.product_url.' },
  no_image: { omits: true, message: 'It has no picture. Give it an image_url, or set feeds.image_url.' },
  withdrawn_unlisted: { omits: true, message: 'It is withdrawn, and has no link or picture to announce that with.' },
  search_closed: {
    omits: true,
    message: 'It would link to a page where anyone can see your prices. Set feeds.public_search to allow that.',
  },
  too_many_variants: { omits: true, message: 'Its group has more than 2,048 variants. Split the group.' },
  refused: { omits: true, message: 'The receiver refused it, and is offered it again on every run.' },
  no_description: { omits: false, message: 'It has no description, so its title stands in. Write one.' },
  no_brand: { omits: false, message: "It has no brand, so the shop's name stands in. Name the brand." },
  long_title: { omits: false, message: 'Its title is cut to 150 characters. Shorten it.' },
  free: {
    omits: false,
    message:
      'It costs nothing, and ChatGPT takes no price of zero. It shows the price before any sale, or may drop the row.',
  },
  bad_gtin: { omits: false, message: 'Its gtin has the wrong check digit, and is not sent. Correct it.' },
  checkout_off: {
    omits: false,
    message: 'Nothing is eligible for checkout until the shop has these links. Add them to the shop file.',
  },
  discount_not_shown: {
    omits: false,
    message: 'A feed has no place for a discount with a code, a minimum, a limit, a fixed amount or free shipping.',
  },
};

export type ProblemCode = keyof typeof PROBLEMS;

const IDS_KEPT = 100;

interface Problem {
  code: ProblemCode;
  count: number;
  /** The first few. */
  ids: string[];
  /** What the receiver said of the first. */
  detail?: string;
}

/** What a run has done so far. It is stored as JSON. */
export interface Report {
  /** Of `total`, which is counted at the start. */
  read: number;
  total: number;
  /** In the feed, with the withdrawn among them. */
  items: number;
  withdrawn: number;
  leftOut: number;
  /** Items that reached the other side in this run. */
  sent: number;
  shards: { name: string; items: number; bytes: number }[];
  problems: Problem[];
  idsKept: number;
}

export const newReport = (idsKept = IDS_KEPT): Report => ({
  read: 0,
  total: 0,
  items: 0,
  withdrawn: 0,
  leftOut: 0,
  sent: 0,
  shards: [],
  problems: [],
  idsKept,
});

export const explain = (code: ProblemCode): { omits: boolean; message: string } => PROBLEMS[code];

export function note(report: Report, code: ProblemCode, id: string, detail?: string): void {
  let problem = report.problems.find((known) => known.code === code);
  if (!problem) {
    problem = { code, count: 0, ids: [], detail };
    report.problems.push(problem);
  }
  if (problem.count++ < report.idsKept) problem.ids.push(id);
}

/** For an entry that goes no further. */
export function leaveOut(report: Report, code: ProblemCode, id: string): void {
  report.read++;
  report.leftOut++;
  note(report, code, id);
}
