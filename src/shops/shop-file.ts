import { parseYaml } from '../core/parse-yaml.ts';
import { SetupError } from '../platform/setup-error.ts';

function fill(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = env[name];
    if (!value) throw new SetupError(`The shop file needs the environment variable ${name}. Set it, and try again.`);
    return value;
  });
}

/** Reads YAML or JSON. Variables are filled in after parsing, so their values stay text and comments are left alone. */
export function parseShopFile(text: string, env: NodeJS.ProcessEnv): Record<string, unknown> & { id: string } {
  let document: { id?: unknown };
  try {
    document = Object(parseYaml(text, (_key, value) => (typeof value === 'string' ? fill(value, env) : value)));
  } catch (error) {
    throw error instanceof SetupError
      ? error
      : new SetupError(`The shop file is not valid YAML: ${(error as Error).message}`);
  }
  if (typeof document.id !== 'string') throw new SetupError('The shop file needs an id, such as `id: my-shop`.');
  return { ...document, id: document.id };
}
