import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { parseYaml } from '../core/parse-yaml.ts';
import { SetupError } from '../platform/setup-error.ts';
import { openText } from '../spreadsheets/decode.ts';
import { explain } from './files.ts';

const MAX_FILE_MB = 8;

export async function readDocument(file: string): Promise<object> {
  const { size } = await stat(file).catch(explain(file));
  if (size > MAX_FILE_MB * 2 ** 20) throw new SetupError(`${file} is larger than ${MAX_FILE_MB} MB.`);
  const source = await openText(file).catch(() => {
    throw new SetupError(`${file} cannot be read as text. It should be a YAML or JSON file.`);
  });
  try {
    const lines = (await text(source())).replace(/\r\n?/g, '\n');
    return Object(parseYaml(lines));
  } catch (error) {
    throw new SetupError(`${file} is not valid YAML or JSON: ${(error as Error).message}`);
  }
}
