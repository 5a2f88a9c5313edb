import { randomUUID } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import type { AuditRecord, Decision, TriageEntry } from '../../../model/triage.js';
import { sha256Hex } from './auth/tokens.js';
import type { Backend, IncidentView } from './backend.js';
import { HttpError, retryableError } from './http/http-error.js';

/** Submits the change that one request asks for. A retry with the same Idempotency-Key gets the same entry id. */
export class IdempotentCommand {
  /** A hash of the request, from which the ids of the journal entry and of anything it creates are made. */
  readonly key: string;

  constructor(
    private readonly backend: Backend,
    private readonly request: FastifyRequest,
    readonly time: number,
    { honoursKey = true } = {},
  ) {
    const { caller, method, url, headers, body } = request;
    const given = (honoursKey && headers['idempotency-key']) || randomUUID();
    this.key = sha256Hex(JSON.stringify([caller.name, method, url, given, body])).slice(0, 16);
  }

  async isDuplicate(): Promise<boolean> {
    return (await this.backend.incidentView()).hasTaken(`act_${this.key}`);
  }

  /** The key of one part of a change to many things. */
  keyOfPart(index: number): string {
    return sha256Hex(`${this.key} ${index}`).slice(0, 16);
  }

  /** What the audit trail has of this change, or of one of its parts. */
  recordOf(view: IncidentView, key = this.key): AuditRecord | undefined {
    return view.auditEntry(`act_${key}`);
  }

  submit(decision: Decision): Promise<void> {
    return this.submitParts(new Map([[this.key, decision]]));
  }

  /** Takes the decisions by the keys of their parts. */
  async submitParts(decisions: ReadonlyMap<string, Decision>): Promise<void> {
    const { time, request } = this;
    const entries = [...decisions].map(
      ([key, decision]): TriageEntry => ({
        kind: 'triage',
        id: `act_${key}`,
        time,
        author: request.caller.name,
        ...decision,
      }),
    );
    try {
      if (entries.length > 0) await this.backend.submit(...entries);
    } catch (error) {
      throw error instanceof HttpError ? error : retryableError(503, 'the change may not have been recorded');
    }
  }
}
