import { counted, listed } from '../../../model/wording.js';
import { isSuccess, mayHaveChanged, type StoreRequest, type StoreResponse } from '../http.js';
import type { StageOutcome } from './diagnosis.js';
import { type DrillPlan, requestOf } from './plan.js';

/** nginx answers 500 to a PUT into a folder that does not exist, and other servers 409 or 404. */
const NO_FOLDER = [404, 409, 500];

function describe({ status, text }: StoreResponse): string {
  const code = /<Code>(\w{1,64})<\/Code>/.exec(text)?.[1];
  return status === 0 ? `no answer (${text})` : `HTTP ${status}${code ? ` (${code})` : ''}`;
}

/** Sends a drill's requests to the store, and remembers what it wrote in order to remove it. */
export class BoardWriter {
  /** The listings and reads that the store refused. A board of names needs neither to alert. */
  readonly refused = new Map<'list' | 'read', string>();
  /** The response to each write that may have left an entry. */
  private readonly written = new Map<string, StoreResponse>();
  private hasMadeFolder = false;

  constructor(private readonly plan: DrillPlan) {}

  /** The entries that are, or may be, in the store now. */
  get standing(): string[] {
    return [...this.written.keys()];
  }

  /** Writes the first entry, and the folder if there is none. Returns the failure, if it failed. */
  async writeStart(): Promise<StageOutcome | undefined> {
    const { start, folder, client } = this.plan;
    let response = await this.write(start);
    if (client.options.protocol === 'webdav' && NO_FOLDER.includes(response.status)) {
      this.hasMadeFolder = isSuccess(await this.send(requestOf(this.plan, 'mkdir', folder)));
      if (this.hasMadeFolder) response = await this.write(start);
    }
    return isSuccess(response) ? undefined : this.failure(start, response);
  }

  async writeBoard(signal: AbortSignal | undefined): Promise<StageOutcome> {
    const { board, folder } = this.plan;
    for (const { op, path } of board) {
      signal?.throwIfAborted();
      const response = await (op === 'write' ? this.write(path) : this.send(requestOf(this.plan, op, path)));
      if (isSuccess(response)) continue;
      if (op === 'write') return this.failure(path, response);
      this.refused.set(op, describe(response));
    }
    const notes = counted(board.filter(({ op }) => op === 'write').length, 'note');
    return { passed: true, detail: `The store took ${notes} in ${folder}.` };
  }

  /** Deletes each entry by its name. The folder stays, since deleting it would delete what others have put there. */
  async cleanUp(): Promise<StageOutcome> {
    const count = this.written.size;
    let refusal: StoreResponse | undefined;
    for (const [path, written] of this.written) {
      const response = await this.remove(path, written);
      if (isSuccess(response) || response.status === 404) this.written.delete(path);
      else refusal = response;
    }
    if (!refusal) {
      const folder = this.hasMadeFolder ? ` The drill made ${this.plan.folder}, which stays.` : '';
      const removed = count === 0 ? 'Nothing was written.' : `No entry of the drill is left.`;
      return { passed: true, detail: removed + folder };
    }
    return {
      passed: false,
      detail: `A delete got ${describe(refusal)}, so this may be left: ${listed(this.standing, count)}.`,
      fix: `Let ${this.who} delete in ${this.plan.folder}, or delete those entries yourself.`,
    };
  }

  /** In a bucket with versions, a plain delete only hides the entry, so it is the second choice. */
  private async remove(path: string, { headers }: StoreResponse): Promise<StoreResponse> {
    const request = requestOf(this.plan, 'delete', path);
    const versionId = headers['x-amz-version-id'];
    const response = typeof versionId === 'string' && (await this.send({ ...request, query: { versionId } }));
    return response && isSuccess(response) ? response : this.send(request);
  }

  private async write(path: string): Promise<StoreResponse> {
    const response = await this.send(requestOf(this.plan, 'write', path));
    if (mayHaveChanged(response)) this.written.set(path, response);
    return response;
  }

  private failure(path: string, response: StoreResponse): StageOutcome {
    return { passed: false, detail: `The PUT of ${path} got ${describe(response)}.`, fix: this.fixOf(response) };
  }

  private fixOf({ status }: StoreResponse): string {
    const { folder } = this.plan;
    if (status === 0) return 'Check that the store is up, and that access.url and access.tls are right.';
    if (status >= 300 && status < 400) return 'Redirects are not followed. Set access.url to where this one leads.';
    if ([401, 403, 405].includes(status))
      return `Let ${this.who} write and delete in ${folder}, or set access.owner to a credential that may.`;
    return `Check that ${folder} exists and that the server can write to it, and check access.url and access.protocol.`;
  }

  private get who(): string {
    return this.plan.credential === undefined ? 'an anonymous client' : 'access.owner';
  }

  private send(request: StoreRequest): Promise<StoreResponse> {
    return this.plan.client.send(request, this.plan);
  }
}
