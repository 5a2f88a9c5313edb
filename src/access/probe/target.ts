import { UserError } from '../../../model/errors.js';
import { asFolder } from '../../../model/path.js';
import { durationSchema } from '../../../model/time.js';
import { expandReferences } from '../../util/references.js';
import { awsHostOf, credentialProblem, type Protocol } from '../credentials.js';
import type { Place } from './protocol.js';

const MAX_TIMEOUT_MS = 600_000;

export interface ProbeFlags {
  probe: string;
  s3?: boolean;
  region?: string;
  credential?: string;
  owner?: string;
  timeout?: string;
}

/** A credential by its name in the config. The anonymous client has neither. */
export interface ProbeClient {
  name: string | null;
  credential?: string;
}

export interface ProbeTarget extends Place {
  protocol: Protocol;
  region?: string;
  /** The client whose abilities are in question. Left out, it is anonymous. */
  credential?: string;
  /** The credential stands for all that runs are given, so its own expiry closes nothing. */
  isStandIn?: boolean;
  /** The credential of the store's owner. It creates a canary to work on, and cleans up. */
  owner?: string;
  /** The clients that look for what this one leaves. */
  others?: ProbeClient[];
  timeoutMs: number;
}

/** No error message repeats a flag's value, which may be a secret in the wrong place. */
export function parseProbeTarget(flags: ProbeFlags): ProbeTarget {
  const { probe, s3, region, credential, owner, timeout = '10s' } = flags;
  const url = folderUrl(probe);
  const protocol = s3 || awsHostOf(url) ? 's3' : 'webdav';
  if (region !== undefined && protocol !== 's3') throw new UserError('--region needs --s3.');
  const timeoutMs = durationSchema.safeParse(timeout).data;
  if (!timeoutMs || timeoutMs > MAX_TIMEOUT_MS) throw new UserError('--timeout: expected up to 10m, such as 10s.');
  const bucket = awsHostOf(url)?.bucket;
  return {
    url,
    root: '/',
    prefix: (bucket ? `/${bucket}` : '') + decodeURIComponent(url.pathname),
    protocol,
    region,
    credential: credential === undefined ? undefined : readSecret('--credential', credential, protocol),
    owner: owner === undefined ? undefined : readSecret('--owner', owner, protocol),
    timeoutMs,
  };
}

function folderUrl(text: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new UserError(
      "--probe: expected the folder's address, such as https://dav.example.com/share/board/. " +
        'For a bucket, give https://HOST/BUCKET/PREFIX/ and --s3.',
    );
  }
  const url = new URL(text);
  if (url.username || url.password) throw new UserError('--probe: take the credential out, and use --credential.');
  if (url.search || url.hash) throw new UserError('--probe: a folder has no "?" or "#". Write them as %3F and %23.');
  try {
    decodeURIComponent(url.pathname);
  } catch {
    throw new UserError('--probe: the path is not percent-encoded UTF-8. Write a "%" as %25.');
  }
  url.pathname = asFolder(url.pathname);
  return url;
}

function readSecret(flag: string, reference: string, protocol: ProbeTarget['protocol']): string {
  if (!/^(?:env|file):[^}]+$/.test(reference)) {
    throw new UserError(
      `${flag}: expected env:NAME or file:PATH. Others can read a command line, so it takes no secret.`,
    );
  }
  const secret = expandReferences(`\${${reference}}`, '.', (message) => {
    throw new UserError(`${flag}: ${message}.`);
  }).trim();
  const wanted = credentialProblem(secret, protocol);
  if (wanted) throw new UserError(`${flag}: ${reference} must hold one line, ${wanted}.`);
  return secret;
}
