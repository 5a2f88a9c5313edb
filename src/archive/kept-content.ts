import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { tryJson } from '../../collectors/util/json.js';
import { type Bodies, type Content, type ContentEntry, contentEntrySchema, entryKey } from '../../model/content.js';
import { isFetched } from '../../model/content-state.js';
import type { BlobInfo, BlobStore } from '../adapters/blob-stores/blob-store.js';
import { SpooledBlobStore } from '../adapters/blob-stores/spooled.js';
import { sha256Of } from '../util/plain-tar.js';
import type { Retention } from './write/retention.js';

const FOLDER = 'content';
const NAME = /^(inc_[0-9a-f]+)_(\d{1,16})_[0-9a-f]{8}\.(?:json|bin)$/;

/** `bodies` gives the sizes of the pieces of the `.bin` file, in their order. */
const indexSchema = z.object({ entries: z.array(contentEntrySchema), bodies: z.array(z.int().nonnegative()) });

interface ContentFile extends BlobInfo {
  incident: string;
  writtenAt: number;
}

/**
 * What was fetched of incidents' entries, kept beside the archive's journals. Each batch is a pair of files that never
 * change, so any process can add one. No name from a log is in a file's name.
 */
export class KeptContent {
  constructor(private readonly blobs: BlobStore) {}

  async add(incident: string, { entries, bodies }: Omit<Content, 'gaps'>, now = Date.now()): Promise<void> {
    const stem = `${incident}_${now}_${randomBytes(4).toString('hex')}`;
    const pieces = [...bodies.values()];
    // The index comes last, so it never names bytes that are not there.
    if (pieces.length > 0) await this.put(`${stem}.bin`, Buffer.concat(pieces));
    await this.put(
      `${stem}.json`,
      Buffer.from(JSON.stringify({ entries, bodies: pieces.map(({ length }) => length) })),
    );
  }

  /** The best result for each entry of these incidents. With `withBodies`, an entry whose bytes are damaged is left out. */
  async read(incidents: readonly string[], { withBodies = true } = {}): Promise<Content> {
    const entries = new Map<string, ContentEntry>();
    const bodies: Bodies = new Map();
    const damaged = new Set<string>();
    for (const { name, incident } of await this.list()) {
      if (!name.endsWith('.json') || !incidents.includes(incident)) continue;
      const index = indexSchema.safeParse(tryJson(String(await this.blobs.read(FOLDER, name)))).data;
      if (!index) damaged.add(name);
      else if (withBodies) await this.readBodies(name.replace(/json$/, 'bin'), index.bodies, bodies);
      for (const entry of index?.entries ?? []) {
        const known = entries.get(entryKey(entry));
        if (withBodies && entry.sha256 && !bodies.has(entry.sha256)) damaged.add(name);
        else if (!known || !isFetched(known)) entries.set(entryKey(entry), entry);
      }
    }
    const gaps = [...damaged].map((name) => `The content that was kept as ${FOLDER}/${name} is damaged.`);
    return { entries: [...entries.values()], bodies, gaps };
  }

  /**
   * Keeps whole incidents within `contentSize`: the cited ones in their order, and then the others, newest first, while
   * they are within `age`. Returns the bytes freed.
   */
  async prune({ age, contentSize }: Retention, cited: readonly string[], now: number): Promise<number> {
    const files = await this.list();
    const sizes = new Map<string, number>();
    for (const { incident, bytes } of files) sizes.set(incident, (sizes.get(incident) ?? 0) + bytes);
    const recent = files.filter(({ writtenAt }) => writtenAt >= now - age).map(({ incident }) => incident);
    const kept = new Set<string>();
    let room = contentSize;
    for (const incident of new Set([...cited, ...recent.reverse()])) {
      const bytes = sizes.get(incident) ?? 0;
      if (bytes > room) continue;
      room -= bytes;
      kept.add(incident);
    }
    const dropped = files.filter(({ incident }) => !kept.has(incident));
    // In reverse, an index goes before its bytes.
    if (dropped.length > 0) await this.blobs.remove(FOLDER, dropped.map(({ name }) => name).reverse());
    return dropped.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  private async readBodies(name: string, sizes: readonly number[], bodies: Bodies): Promise<void> {
    let rest = sizes.length > 0 ? await this.blobs.read(FOLDER, name) : undefined;
    for (const size of sizes) {
      if (!rest) return;
      const body = rest.subarray(0, size);
      bodies.set(sha256Of(body), body);
      rest = rest.subarray(size);
    }
  }

  private async put(name: string, bytes: Buffer): Promise<void> {
    await this.blobs.put(FOLDER, name, bytes);
    // If the bucket is down, the file stays in the spool, where it is durable and is found too.
    if (this.blobs instanceof SpooledBlobStore) await this.blobs.upload(FOLDER, name).catch(() => {});
  }

  /** Oldest first. */
  private async list(): Promise<ContentFile[]> {
    return (await this.blobs.list(FOLDER))
      .flatMap((file) => {
        const [, incident, time] = NAME.exec(file.name) ?? [];
        return incident ? { ...file, incident, writtenAt: Number(time) } : [];
      })
      .sort((a, b) => a.writtenAt - b.writtenAt || a.name.localeCompare(b.name));
  }
}
