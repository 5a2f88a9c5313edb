import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { MINUTE_MS } from '../../model/time.js';
import { apiFile, useRight } from '../api.js';
import { useMutation } from '../components/form.js';
import { encodeId } from '../route.js';

/** The browser reads the blob only after the click has returned. */
const KEEP_BLOB_MS = MINUTE_MS;

const FILES = {
  bundle: { label: 'Download bundle', ending: '.tar.gz' },
  'bundle?content=true': { label: 'Download with content', ending: '.tar.gz' },
  report: { label: 'Download report', ending: '.html' },
  trace: { label: 'Download full list', ending: '.trace.json' },
};
type FileKind = keyof typeof FILES;

/** A plain link would not carry the token. The blob's type keeps a browser from opening it as one of our pages. */
function save(content: Blob, name: string): void {
  const href = URL.createObjectURL(content.slice(0, content.size, 'application/octet-stream'));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
}

export function Downloads({ id }: { id: string }): VNode {
  const mayExport = useRight('export');
  const mayReadContent = useRight('content');
  const { attempt, isBusy, problem } = useMutation();
  const [asked, setAsked] = useState<FileKind>();
  const [sha256, setSha256] = useState<string>();
  const download = (kind: FileKind): void =>
    attempt(async () => {
      setAsked(kind);
      const { content, headers } = await apiFile(`/incidents/${encodeId(id)}/${kind}`);
      save(content, id + FILES[kind].ending);
      if (kind.startsWith('bundle')) setSha256(headers.get('spoor-sha256') ?? undefined);
    });
  const bundles: FileKind[] = mayReadContent ? ['bundle', 'bundle?content=true'] : ['bundle'];
  const kinds: FileKind[] = [...(mayExport ? bundles : []), 'report', 'trace'];
  return (
    <div class="downloads">
      <div class="actions">
        {kinds.map((kind) => (
          <button key={kind} type="button" aria-busy={isBusy && asked === kind} onClick={() => download(kind)}>
            {FILES[kind].label}
          </button>
        ))}
      </div>
      <p class="quiet">
        {mayExport
          ? "The bundle holds every store's requests of that time, and its download is audited. The report is one page about this incident."
          : "The bundle holds every store's requests of that time, so it needs the export right."}
      </p>
      <p role="status">
        {isBusy && 'Replaying the archive for this file…'}
        {!isBusy && sha256 && (
          <>
            Send the bundle's digest by another route than the file. Whoever gets both checks them with{' '}
            <code>
              spoor verify {id}.tar.gz --sha256 {sha256}
            </code>
          </>
        )}
      </p>
      {problem}
    </div>
  );
}
