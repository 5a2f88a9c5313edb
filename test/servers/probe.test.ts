import {
  CreateBucketCommand,
  ListMultipartUploadsCommand,
  ListObjectVersionsCommand,
  PutBucketPolicyCommand,
  PutBucketVersioningCommand,
} from '@aws-sdk/client-s3';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { probe } from '../../src/access/probe/probe.js';
import { parseProbeTarget } from '../../src/access/probe/target.js';
import { apacheServer, davServer, OWNER } from './dav-server.js';
import { MINIO_CREDENTIALS, startMinio } from './support/minio.js';

const probed = (url: string, more = {}) => probe({ ...parseProbeTarget({ probe: url, timeout: '20s' }), ...more });
const waysThatAre = (state: string, { ways }) => ways.filter((way) => way.state === state).map(({ way }) => way);

describe('the probe, on a real nginx', () => {
  const LISTING = 'dav_ext_methods PROPFIND;';

  it('finds every way that an open server has, and leaves nothing', async () => {
    const dav = await davServer(
      'dav_methods PUT DELETE MKCOL COPY MOVE; dav_ext_methods PROPFIND LOCK UNLOCK; dav_ext_lock zone=locks;',
    );
    const result = await probed(dav.url);
    expect(waysThatAre('open', result)).toEqual(['file', 'directory', 'lock', 'copy', 'move']);
    expect(waysThatAre('closed', result)).toEqual(['property']);
    expect(result.leftBehind).toEqual([]);
    expect(dav.entries()).toEqual([]);
  });

  it('copies and moves a directory where it cannot make a file', async () => {
    const dav = await davServer('dav_methods DELETE MKCOL COPY MOVE; autoindex on;');
    const result = await probed(dav.url);
    expect(waysThatAre('open', result)).toEqual(['directory', 'copy', 'move']);
    expect(result.ways[1].foundBy).toEqual(['index page']);
    expect(dav.entries()).toEqual([]);
  });

  it('names what it could not remove', async () => {
    const dav = await davServer(`dav_methods MKCOL; ${LISTING}`);
    const { leftBehind } = await probed(dav.url);
    expect(leftBehind).toEqual([{ url: `${dav.url}${dav.entries()[0]}/`, reason: 'its delete got HTTP 405' }]);
  });

  it('does not call a verb closed for want of a canary, and settles it with the owner', async () => {
    const dav = await davServer(
      `dav_methods PUT DELETE MKCOL COPY MOVE; ${LISTING} limit_except GET PROPFIND COPY { auth_basic dav; }`,
    );
    expect(waysThatAre('inconclusive', await probed(dav.url))).toEqual(['copy']);
    const result = await probed(dav.url, { owner: OWNER });
    expect(waysThatAre('open', result)).toEqual(['copy']);
    expect(waysThatAre('inconclusive', result)).toEqual([]);
    expect(dav.entries()).toEqual([]);
  });

  it('tells a credential that works from one that was revoked', async () => {
    const dav = await davServer(`dav_methods PUT DELETE; ${LISTING} auth_basic dav;`);
    expect(waysThatAre('open', await probed(dav.url, { credential: OWNER }))).toEqual(['file']);
    expect(waysThatAre('closed', await probed(dav.url, { credential: 'ops:revoked' }))).toHaveLength(6);
  });

  it('does not call a folder closed because it is gone, and names one that the server made for it', async () => {
    const dav = await davServer(`dav_methods PUT DELETE MKCOL; ${LISTING}`);
    const url = `${dav.url}gone/`;
    expect(waysThatAre('inconclusive', await probed(url))).toEqual(['file', 'directory']);
    await dav.change(`dav_methods PUT DELETE; ${LISTING} create_full_put_path on;`);
    expect((await probed(url)).leftBehind).toEqual([{ url, reason: 'the server made this folder for a canary' }]);
  });
});

describe('the probe, on a real Apache', () => {
  it('finds every way that an open server has, and leaves nothing', async () => {
    const dav = await apacheServer('Require all granted');
    const result = await probed(dav.url);
    expect(waysThatAre('open', result)).toEqual(['file', 'directory', 'lock', 'property', 'copy', 'move']);
    expect(result.leftBehind).toEqual([]);
    expect(dav.entries()).toEqual([]);
  });

  it('finds properties left open where nothing can be created', async () => {
    const dav = await apacheServer('<Limit PUT MKCOL LOCK DELETE>\nRequire valid-user\n</Limit>');
    expect(waysThatAre('inconclusive', await probed(dav.url))).toEqual(['property', 'copy', 'move']);
    expect(waysThatAre('open', await probed(dav.url, { owner: OWNER }))).toEqual(['property', 'copy', 'move']);
    expect(dav.entries()).toEqual([]);
  });
});

describe('the probe, on a real MinIO', () => {
  const ROOT = `${MINIO_CREDENTIALS.accessKeyId}:${MINIO_CREDENTIALS.secretAccessKey}`;
  const ALL = ['file', 'directory', 'upload', 'tag', 'copy'];
  let minio: Awaited<ReturnType<typeof startMinio>>;
  beforeAll(async () => {
    minio = await startMinio();
  });
  afterAll(() => minio?.stop());

  async function bucket(Bucket: string, anyoneMay: string[] = []) {
    await minio.client.send(new CreateBucketCommand({ Bucket }));
    const Resource = [`arn:aws:s3:::${Bucket}`, `arn:aws:s3:::${Bucket}/*`];
    const Statement = [{ Effect: 'Allow', Principal: '*', Action: anyoneMay, Resource }];
    const Policy = JSON.stringify({ Version: '2012-10-17', Statement });
    if (anyoneMay.length > 0) await minio.client.send(new PutBucketPolicyCommand({ Bucket, Policy }));
    return {
      probed: (more = {}) => probed(`${minio.endpoint}/${Bucket}/team (é+1)/`, { protocol: 's3', ...more }),
      async contents() {
        const { Versions = [], DeleteMarkers = [] } = await minio.client.send(
          new ListObjectVersionsCommand({ Bucket }),
        );
        const { Uploads = [] } = await minio.client.send(new ListMultipartUploadsCommand({ Bucket }));
        return [...Versions, ...DeleteMarkers, ...Uploads].map(({ Key }) => Key);
      },
    };
  }

  it('finds every way open to a full credential, and leaves no version behind', async () => {
    const { probed, contents } = await bucket('versioned');
    const VersioningConfiguration = { Status: 'Enabled' } as const;
    await minio.client.send(new PutBucketVersioningCommand({ Bucket: 'versioned', VersioningConfiguration }));
    const result = await probed({ credential: ROOT });
    expect(waysThatAre('open', result)).toEqual(ALL);
    expect(result.leftBehind).toEqual([]);
    expect(await contents()).toEqual([]);
  });

  it('stays anonymous though the environment holds a working AWS key', async () => {
    expect(process.env.AWS_ACCESS_KEY_ID).toBe(MINIO_CREDENTIALS.accessKeyId);
    const { probed, contents } = await bucket('private');
    expect(waysThatAre('inconclusive', await probed())).toEqual(['tag']);
    expect(waysThatAre('closed', await probed({ owner: ROOT }))).toEqual(ALL);
    expect(await contents()).toEqual([]);
  });

  it('finds tags left open where objects are closed', async () => {
    const { probed, contents } = await bucket('tags', ['s3:PutObjectTagging', 's3:GetObjectTagging']);
    expect(waysThatAre('open', await probed({ owner: ROOT }))).toEqual(['tag']);
    expect(await contents()).toEqual([]);
  });

  it('takes an unknown key as refused, and a wrong secret as no answer', async () => {
    const { probed } = await bucket('keys');
    expect(waysThatAre('closed', await probed({ credential: 'revoked:secret' }))).toEqual(ALL);
    expect(waysThatAre('inconclusive', await probed({ credential: `${ROOT}-mistyped` }))).toEqual(ALL);
  });
});
