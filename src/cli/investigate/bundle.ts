import { contentSummary } from '../../../model/content-state.js';
import { otherDetectorsNotes } from '../../../model/detectors-version.js';
import { UserError } from '../../../model/errors.js';
import { counted } from '../../../model/wording.js';
import type { Manifest } from '../../investigate/bundle/manifest.js';
import { verifyBundle } from '../../investigate/bundle/verify.js';
import { printGaps } from '../../investigate/tables.js';
import { digestOfFile } from '../../util/plain-tar.js';
import { readableTime, type TextPage } from '../../util/text-page.js';
import { EXIT } from '../shared/exit.js';
import { print } from '../shared/print.js';
import { planCommand, printUnfetched } from './content.js';
import { type ExportFlags, writeExport } from './write-export.js';

export async function exportCommand(id: string, flags: ExportFlags): Promise<void> {
  if (!flags.withContent && (flags.dryRun || flags.unregistered)) {
    throw new UserError(`${flags.dryRun ? '--dry-run' : '--unregistered'} needs --with-content.`);
  }
  if (flags.dryRun) return planCommand(id, flags);
  const { file, manifest, content } = await writeExport(id, flags);
  const { bytes, sha256 } = await digestOfFile(file);

  print(flags, [{ file, bytes, sha256, manifest, content }], (page) => {
    page.heading(`Wrote ${file} (${counted(bytes, 'byte')})`);
    if (!manifest) return;
    writeManifest(page, manifest, sha256);
    if (content) page.field('Content', [contentSummary(content.entries)]);
    page.field('Reveals', [
      "All stores' requests and control records around this window, and the engine's state before it: not only this incident's.",
      ...(content
        ? ['The entries as runs wrote them, with no secret masked. "spoor content --bundle FILE" shows them safely.']
        : []),
    ]);
    page.field('Next', [
      'Send the SHA-256 by another route than the file. "spoor verify FILE --sha256 DIGEST" checks both.',
    ]);
    if (content) printUnfetched(page, content);
    printGaps(page, [...new Set([...manifest.gaps, ...(content?.gaps ?? [])])]);
  });
}

export async function verifyCommand(
  file: string,
  flags: { sha256?: string; replay: boolean; json?: boolean },
): Promise<void> {
  const expected = flags.sha256?.trim().toLowerCase();
  if (expected !== undefined && !/^[0-9a-f]{64}$/.test(expected))
    throw new UserError('--sha256: expected 64 hex digits.');
  const result = await verifyBundle(file, { sha256: expected, replay: flags.replay });
  const { verified, problems, manifest, sha256, replayed, differences, content } = result;
  if (!verified) process.exitCode = EXIT.found;

  print(flags, [{ file, ...result }], (page) => {
    page.heading(verified ? `${file} is intact` : `${file} fails verification`, verified ? 'cyan' : 'red');
    page.field('Why', problems, { bullet: '- ' });
    if (manifest) writeManifest(page, manifest, sha256);
    if (verified && manifest) {
      page.field('Files', [`all ${manifest.files.length} match the manifest`]);
      if (content) page.field('Content', [`${contentSummary(content.entries)}. What was fetched matches its hashes.`]);
      const same = `gives the same incident and ${counted(manifest.findings.length, 'finding')}`;
      const outcome = differences.length > 0 ? `cannot confirm its verdicts: ${differences.join('; ')}` : same;
      page.field('Replay', replayed ? [outcome, ...otherDetectorsNotes(manifest.judgedBy)] : ['not run']);
      page.field('Origin', [
        expected
          ? 'the SHA-256 is the one given'
          : "not checked: anyone can make a bundle, so give the sender's digest with --sha256",
      ]);
      printGaps(page, manifest.gaps);
    }
  });
}

function writeManifest(
  page: TextPage,
  { incident, title, window, spoor, judgedBy, createdAt }: Manifest,
  sha256: string,
): void {
  page.field('Incident', [`${incident}: ${title}`]);
  page.field('Window', [`${readableTime(window.from)} to ${readableTime(window.to)}`]);
  page.field('Made', [`${readableTime(createdAt)}, by spoor ${spoor}`]);
  page.field('Judged', [`by detectors of version ${judgedBy.join(' and ')}`]);
  page.field('SHA-256', [sha256]);
}
