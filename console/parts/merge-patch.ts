type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The JSON Merge Patch from one document to another. What was not touched is not sent, and so a colleague's edit stands. */
export function patchBetween(before: Fields, after: Fields): Fields {
  const changes = Object.keys({ ...before, ...after }).flatMap((name) => {
    const [was, is] = [before[name], after[name]];
    if (JSON.stringify(was) === JSON.stringify(is)) return [];
    return [[name, isFields(was) && isFields(is) ? patchBetween(was, is) : (is ?? null)]];
  });
  return Object.fromEntries(changes);
}
