import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EvidenceRecord, FindingRecord } from '../../model/records.js';
import { rankOf } from '../../model/severity.js';
import { counted } from '../../model/wording.js';
import { Card, Facts } from '../components/card.js';
import { LogLine } from '../components/log-line.js';
import { type Column, Table } from '../components/table.js';
import { ActorLink, SeverityBadge, Time, UntrustedText, Unverified } from '../components/text.js';
import { placeName } from '../format.js';
import type { UrlQuery } from '../route.js';

interface FindingProps {
  finding: FindingRecord;
  span: UrlQuery;
  /** Moves the timeline to a moment or an actor. */
  show(changes: UrlQuery): void;
}

/** The actor, and any other name that the log gives for the run. */
function EvidenceActor({ event, span }: { event: EvidenceRecord; span: UrlQuery }): VNode {
  const { actor, run, loggedRun, runUnverified } = event;
  const other = loggedRun ?? (run === undefined || actor === run || actor.startsWith(`${run}#`) ? undefined : run);
  return (
    <>
      <ActorLink id={actor} span={span} />{' '}
      {other !== undefined && (
        <span class="quiet">
          logged as <UntrustedText>{other}</UntrustedText>{' '}
        </span>
      )}
      {runUnverified && <Unverified />}
    </>
  );
}

function EvidenceTable({ finding, span, show }: FindingProps): VNode {
  const { usual, innocent, preview, evidence, detector, raisedAt } = finding;
  const columns: Column<EvidenceRecord>[] = [
    {
      title: 'Path',
      kind: 'wide',
      cell: ({ path, to, text }) => (
        <UntrustedText>{`${path}${to ? ` → ${to}` : ''}${text ? `: ${text}` : ''}`}</UntrustedText>
      ),
    },
    { title: 'Actor', cell: (event) => <EvidenceActor event={event} span={span} /> },
    { title: 'Did', kind: 'tight', cell: ({ op, outcome }) => (outcome === 'ok' ? op : `${op} (${outcome})`) },
    { title: 'Time, UTC', kind: 'tight', cell: ({ time }) => <Time at={time} /> },
    { title: 'Line', cell: (event) => <LogLine {...event} /> },
  ];
  return (
    <div class="evidence">
      <Facts
        facts={[
          ['Usually', usual],
          ['Rule out', innocent],
          ['Detector', detector],
          ['Tool', finding.tool],
          ['Decoded from the names', preview && <UntrustedText key="preview">{preview}</UntrustedText>],
        ]}
      />
      <Table label="Evidence" columns={columns} rows={evidence} first={5} />
      <button type="button" onClick={() => show({ t: raisedAt })}>
        Show on the timeline
      </button>
    </div>
  );
}

function FindingRow({ finding, startsOpen, ...rest }: FindingProps & { startsOpen: boolean }): VNode {
  const { severity, headline, summary, raisedAt, silencedBy, shadow } = finding;
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="finding" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <SeverityBadge severity={severity} />
        <span class="gist">
          <span>
            <strong>{headline}</strong>{' '}
            <span class="quiet">
              <UntrustedText>{placeName(finding)}</UntrustedText>
            </span>{' '}
            {silencedBy && <span class="badge">Silenced</span>}
            {shadow && <span class="badge">In shadow</span>}
          </span>
          <span>{summary}</span>
        </span>
        <span class="quiet">
          <Time at={raisedAt} />
        </span>
      </summary>
      {isOpen && <EvidenceTable finding={finding} {...rest} />}
    </details>
  );
}

export function Findings({ findings, ...rest }: Omit<FindingProps, 'finding'> & { findings: FindingRecord[] }): VNode {
  const [strongest] = findings.toSorted((a, b) => rankOf(b.severity) - rankOf(a.severity));
  return (
    <Card
      title="Evidence"
      aside={<span class="quiet">{counted(findings.length, 'finding')}, in the order raised</span>}
    >
      <div>
        {findings.map((finding) => (
          <FindingRow key={finding.id} finding={finding} startsOpen={finding === strongest} {...rest} />
        ))}
      </div>
    </Card>
  );
}
