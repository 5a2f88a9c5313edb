import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Content, ShownContent } from '../../../model/content.js';
import { ellipsize, escapeControls } from '../../../model/escape.js';
import { maskSecrets } from '../../../model/secrets.js';
import { decodeText, detectEncoding } from '../../../model/text.js';

const MAX_SHOWN_CHARS = 16_000;
/** Far more than is shown, so that a secret that begins in the shown part is masked whole. */
const READ_BYTES = 128 * 2 ** 10;
const NOT_TEXT = /[\0\ufffd]/;
const UNPRINTABLE = /[^\n -~]+/g;

type InertText = Pick<ShownContent['entries'][number], 'text' | 'binary' | 'cut'>;

/** Text that no terminal acts on. Of binary content it keeps the ASCII, with a dot for each run of other bytes. */
function inertText(body: Buffer): InertText {
  const head = body.subarray(0, READ_BYTES);
  const decoded = decodeText(head, detectEncoding(head));
  const binary = NOT_TEXT.test(decoded);
  const masked = maskSecrets(binary ? head.toString('latin1').replace(UNPRINTABLE, '·') : decoded);
  const lines = masked.split(/\r?\n/).map((line) => escapeControls(line.replaceAll('\t', '    ')));
  const text = lines.join('\n');
  return {
    text: ellipsize(text, MAX_SHOWN_CHARS),
    binary,
    cut: text.length > MAX_SHOWN_CHARS || body.length > READ_BYTES,
  };
}

/** The only form in which content is shown. */
export async function showContent({ entries, bodies, gaps }: Content): Promise<ShownContent> {
  const shown: ShownContent['entries'] = [];
  for (const entry of entries) {
    const body = bodies.get(entry.sha256 ?? '');
    shown.push(body ? { ...entry, ...inertText(body) } : entry);
    // In the daemon, this runs on the thread that alerts.
    if (body) await yieldToEventLoop();
  }
  return { entries: shown, gaps };
}
