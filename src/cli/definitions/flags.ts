import { type Command, Option } from 'commander';

export interface ApiClientFlags {
  url: string;
  tokenFile?: string;
}

export const TOKEN_FILE = [
  '--token-file <file>',
  'read the token from this file (default: SPOOR_TOKEN, else SPOOR_ADMIN_TOKEN)',
] as const;

/** Adds the flags with which a command asks a daemon, when it is given no archive to read. */
export function addRemoteFlags(command: Command): Command {
  return command
    .addOption(new Option('--url <url>', 'with no config or bundle, ask the daemon at this URL').env('SPOOR_URL'))
    .option(...TOKEN_FILE);
}

/** Adds the flags of a command that talks to a running daemon. */
export function addApiClientFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--url <url>', "the URL of the daemon's API").env('SPOOR_URL').default('http://127.0.0.1:7117'),
    )
    .option(...TOKEN_FILE);
}

/** Commander's parser for an option that may be repeated: it collects the values into an array. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
