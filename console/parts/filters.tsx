import { Search } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useSearchParams } from 'wouter';
import { sentence } from './words.ts';

const TYPING_PAUSE_MS = 200;

/** A filter lives in the address, so that Back returns to it and a colleague can be sent it. */
export function useFilter<Value extends string = string>(name: string, initial = '') {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(location.search);
    if (value === initial) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  };
  return [(params.get(name) ?? initial) as Value, set] as const;
}

/** A value, once it has stopped changing. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

interface Control {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export const SearchBox = ({ label, value, onChange }: Control) => (
  <label className="search">
    <Search />
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  </label>
);

export type Options = readonly (string | readonly [value: string, label: string])[];

export const optionsOf = (options: Options) =>
  options
    .map((option) => (typeof option === 'string' ? [option, sentence(option)] : option))
    .map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));

export const Picker = ({ label, value, onChange, options }: Control & { options: Options }) => (
  <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
    {optionsOf(options)}
  </select>
);
