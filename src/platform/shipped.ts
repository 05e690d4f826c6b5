/** A file of the package, the same from src/ as from dist/. A thread names a built one, since it cannot load TypeScript. */
export const shipped = (path: string): URL => new URL(`../../${path}`, import.meta.url);
