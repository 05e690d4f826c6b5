/** Turns pairs such as `price=Cost` into `{ price: 'Cost' }`. The name in the file may itself contain `=`. */
export const parseColumnMapping = (pairs: readonly string[]): Record<string, string> =>
  Object.fromEntries(
    pairs.map((pair) => {
      const [target = '', ...fileName] = pair.split('=');
      return [target.trim(), fileName.join('=').trim()];
    }),
  );
