import { randomBytes } from 'node:crypto';

const NAME = /(?:^|\/)spoor-canary-[0-9a-f]{12}-([a-z]{3,9})\/?$/;

/** The random strings of one probe. A canary is a harmless entry that the probe writes, looks for and deletes. */
export interface Canaries {
  namePrefix: string;
  /** Goes into contents and properties but into no URL, so a page that echoes its URL is not taken for a canary. */
  mark: string;
}

export function newCanaries(): Canaries {
  const random = (): string => randomBytes(6).toString('hex');
  return { namePrefix: `spoor-canary-${random()}-`, mark: `harmless-${random()}` };
}

export function canaryContent({ mark }: Canaries): string {
  return `A canary from "spoor teardown --probe". It is safe to delete.\n${mark}\n`;
}

/** The last word of a canary's name, such as `file`; undefined for any other path. */
export function canaryKind(path: string): string | undefined {
  return NAME.exec(path)?.[1];
}
