import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { byNumber, type Service } from './schedule.ts';

/**
 * One flight number's rows, as they are stored. A year of dated rows is megabytes of JSON, and every process reads a
 * changed schedule inside a request. So each number is packed apart, and unpacked only when it is asked for.
 */
export interface Packet {
  number: string;
  routes: [origin: string, destination: string][];
  rows: string;
}

export const pack = (services: readonly Service[]): Packet[] =>
  Array.from(byNumber(services), ([number, rows]) => ({
    number,
    routes: [...new Map(rows.map((row) => [row.origin + row.destination, row])).values()].map(
      ({ origin, destination }) => [origin, destination],
    ),
    rows: deflateRawSync(JSON.stringify(rows)).toString('base64'),
  }));

export const unpack = ({ rows }: Packet): Service[] =>
  JSON.parse(inflateRawSync(Buffer.from(rows, 'base64')).toString());
