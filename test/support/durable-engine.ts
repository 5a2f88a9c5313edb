import { defaultSettings } from '../../model/settings.js';
import { MemoryBlobStore } from '../../src/adapters/blob-stores/memory.js';
import { Archive } from '../../src/archive/write/archive.js';
import { DurableEngine, type DurableEngineOptions } from '../../src/runtime/embedded/durable-engine.js';
import { journalEntriesIn } from '../../src/runtime/shared/commit/commit.js';
import { recordingLog } from './archive.js';
import { folderWith } from './cli.js';

/** Opens the engine that `state` holds. By default its archive is in memory, and its work takes no time. */
export async function openDurableEngine(options: Pick<DurableEngineOptions, 'state'> & Partial<DurableEngineOptions>) {
  return DurableEngine.open({
    dataDir: options.dataDir ?? folderWith(),
    archive: new Archive(new MemoryBlobStore(), recordingLog()),
    settings: defaultSettings(),
    entries: journalEntriesIn(await options.state.load('daemon')),
    cpuMs: () => 0,
    ...options,
  });
}
