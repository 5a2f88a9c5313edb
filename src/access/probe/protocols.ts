import type { Protocol } from '../credentials.js';
import type { StoreResponse } from '../http.js';
import { artifactory, artifactoryListings } from './artifactory.js';
import type { Canaries } from './canary.js';
import { oci, ociListings } from './oci.js';
import type { FolderListing, Place, ProbeProtocol } from './protocol.js';
import { s3, s3Listings } from './s3.js';
import { webdav, webdavListings } from './webdav.js';

interface ProtocolSupport {
  probe(place: Place, canaries: Canaries): ProbeProtocol;
  /** The ways to list a folder, in the order to try them. */
  listings(place: Place): FolderListing[];
  /** What the first segment of a path names, where nothing can be written at the root. */
  topLevel?: string;
  /** A header that such a server puts on every response. */
  header?: string;
}

export const PROBE_PROTOCOLS: Record<Protocol, ProtocolSupport> = {
  webdav: { probe: webdav, listings: webdavListings },
  // A registry or Artifactory may pass on the headers of the bucket behind it, so they come before S3.
  artifactory: {
    probe: artifactory,
    listings: artifactoryListings,
    topLevel: 'repository',
    header: 'x-artifactory-id',
  },
  oci: { probe: oci, listings: ociListings, topLevel: 'repository', header: 'docker-distribution-api-version' },
  s3: { probe: s3, listings: s3Listings, topLevel: 'bucket', header: 'x-amz-request-id' },
};

export function protocolShownBy({ headers }: StoreResponse): Protocol | undefined {
  const shown = Object.entries(PROBE_PROTOCOLS).find(([, { header }]) => header && header in headers);
  return shown?.[0] as Protocol | undefined;
}
