import { useQuery } from '@tanstack/react-query';
import { Field } from './form.tsx';
import { Json } from './text.tsx';

/** Few screens need the library, so it is fetched when one does. */
function useYaml(document: object): string | undefined {
  const { data: yaml } = useQuery({ queryKey: ['yaml'], queryFn: () => import('yaml'), structuralSharing: false });
  return Object.keys(document).length > 0 ? yaml?.stringify(document, { lineWidth: 0 }) : '';
}

export function YamlField({ document, ...field }: { name: string; label: string; hint: string; document: object }) {
  const text = useYaml(document);
  return text === undefined ? null : <Field {...field} lines={16} initial={text} />;
}

export const Yaml = ({ document }: { document: object }) => <Json value={useYaml(document) ?? ''} />;
