import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addBackupCommands } from './definitions/backup.js';
import { addDaemonCommands } from './definitions/daemon.js';
import { addDrillCommand } from './definitions/drill.js';
import { addHistoryCommands } from './definitions/history.js';
import { addInvestigateCommands } from './definitions/investigate.js';
import { addOutputsCommands } from './definitions/outputs.js';
import { addProbeCommand } from './definitions/probe.js';
import { addScanCommands } from './definitions/scan.js';
import { addTriageCommands } from './definitions/triage.js';
import { addWaysCommand } from './definitions/ways.js';

/**
 * Builds the whole command line from definitions/, where each file declares a group of commands and their flags. A
 * command's implementation is the file or folder of its name beside this one, and is imported only when it runs, which
 * keeps start-up fast.
 */
export function program(): Command {
  const spoor = new Command('spoor')
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError('(add --help for usage)')
    .exitOverride();

  addScanCommands(spoor);
  addDaemonCommands(spoor);
  addOutputsCommands(spoor);
  addTriageCommands(spoor);
  addWaysCommand(spoor);
  addHistoryCommands(spoor);
  addInvestigateCommands(spoor);
  addDrillCommand(spoor);
  addProbeCommand(spoor);
  addBackupCommands(spoor);
  return spoor;
}
