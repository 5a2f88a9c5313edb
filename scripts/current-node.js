// Prints the folder of conda-forge's newest Node.js, which is installed the first time, for the front of a PATH.
import { dirname } from 'node:path';
import { condaProgram } from './services/install.js';

process.stdout.write(`${dirname(condaProgram('nodejs', 'node'))}\n`);
