import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

const FOLDER = 'logs';
const NAME = 'dav.log';
export const LOG_PATTERN = `${FOLDER}/${NAME}*`;
const KEPT_FILES = 14;

/** A log file that is rotated as logrotate does with `rotate 14`, `compress` and `delaycompress`. */
export class RotatedLog {
  /** How many were ever written. */
  lines = 0;
  private readonly path: string;

  constructor(folder: string) {
    mkdirSync(join(folder, FOLDER));
    this.path = join(folder, FOLDER, NAME);
    writeFileSync(this.path, '');
  }

  /** With `rotates`, half of the lines go to the old file and half to the new, before any of them can be read. */
  append(lines: readonly string[], rotates: boolean): void {
    const texts = lines.map((line) => `${line}\n`);
    if (rotates) {
      appendFileSync(this.path, texts.splice(0, texts.length >> 1).join(''));
      this.rotate();
    }
    appendFileSync(this.path, texts.join(''));
    this.lines += lines.length;
  }

  private rotate(): void {
    const { path } = this;
    for (let number = KEPT_FILES - 1; number >= 2; number--) {
      if (existsSync(`${path}.${number}.gz`)) renameSync(`${path}.${number}.gz`, `${path}.${number + 1}.gz`);
    }
    if (existsSync(`${path}.1`)) {
      writeFileSync(`${path}.2.gz`, gzipSync(readFileSync(`${path}.1`)));
      rmSync(`${path}.1`);
    }
    renameSync(path, `${path}.1`);
  }
}
