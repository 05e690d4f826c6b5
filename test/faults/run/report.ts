import { groupBy } from './checks/books.ts';

const MAX_SHOWN = 10;

export const say = (stage) => console.log(`${process.uptime().toFixed(0).padStart(4)} s  ${stage}`);

/** Prints what happened and what was wrong. Answers whether the run passed. */
export function report({ tally, complaints }, command) {
  const never = [];
  for (const [group, counts] of tally.groups) {
    console.log(`\n${group[0].toUpperCase()}${group.slice(1)}`);
    for (const [name, count] of counts) console.log(`${String(count).padStart(8)}  ${name}`);
    never.push(...tally.missing(group).map((name) => ['never happened', `${group}: ${name}`]));
  }
  const wrongs = groupBy([...complaints, ...never], ([kind]) => (typeof kind === 'number' ? `promise ${kind}` : kind));
  for (const [kind, all] of wrongs) {
    const distinct = [...new Set(all.map(([, what]) => what))];
    console.log(`\nFAILED, ${kind} (${distinct.length})`);
    for (const what of distinct.slice(0, MAX_SHOWN)) console.log(`  ${what}`);
  }
  console.log(wrongs.size === 0 ? `\nAll six promises held: ${command}` : `\nFAILED: ${command}`);
  return wrongs.size === 0;
}
