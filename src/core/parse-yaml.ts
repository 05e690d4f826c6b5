/// <reference lib="esnext" />
import { parseDocument, visit } from 'yaml';

/**
 * Parses YAML or JSON that will be sent to the admin API. An integer written with a decimal point (`5.0`, `5.00`)
 * becomes the raw JSON `5.00`, which the API rejects as a minor-unit amount and reads as 5 anywhere else.
 */
export function parseYaml(text: string, reviver?: (key: unknown, value: unknown) => unknown): unknown {
  const document = parseDocument(text, { merge: true });
  if (document.errors[0]) throw document.errors[0];
  visit(document, {
    Scalar(position, node): void {
      if (position !== 'key' && Number.isInteger(node.value) && node.source?.includes('.'))
        node.value = JSON.rawJSON((node.value as number).toFixed(2));
    },
  });
  return document.toJS({ reviver, maxAliasCount: 10_000 });
}
