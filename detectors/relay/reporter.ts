import type { Act } from '../../model/act.js';
import type { ShardContext } from '../../model/detector.js';
import type { Evidence, Hop } from '../../model/finding.js';
import { type Hash, hashText } from '../../model/hash.js';
import { commonFolder, covers, isWithinReach } from '../../model/path.js';
import { spaceKeyOf } from '../../model/site.js';
import { detached, type Table } from '../../model/state.js';
import { DAY_MS } from '../../model/time.js';
import { reportPrefix } from '../common/report-prefix.js';
import { type ChainStore, MAX_HOPS } from './chains.js';
import type { RelayLink } from './rows.js';
import { PICKED_UP, RELAYED, TOOL_PROTOCOL } from './signs.js';
import { spaceRootOf, type ToolPlace } from './tool-places.js';
import { describeChain, describeExtent } from './wording.js';

const MAX_TOOL_PLACES = 20_000;
/** A tool that has been silent or sanctioned for this long alerts again. */
const REALERT_MS = 60 * DAY_MS;

export const hopOf = ({ left, taken, how }: Hop): Hop => ({ left, taken, how });

/**
 * A chain's events in order. A write that adds to an entry both takes one version and leaves the next: it is listed
 * once.
 */
export function chainEvidence(chain: readonly Hop[]): Evidence[] {
  const isTaking = ({ left }: Hop, index: number): boolean =>
    chain[index - 1]?.how === 'added-to' && chain[index - 1]?.taken.event.line === left.event.line;
  return chain.flatMap((hop, index) => (isTaking(hop, index) ? [hop.taken] : [hop.left, hop.taken]));
}

/** Turns chains into findings, so that one relay gives one finding however many folders it uses. */
export class RelayReporter {
  /**
   * The prefix at which each tool has alerted in a space. It outlives the finding, so that a weekly job alerts once.
   */
  private readonly alertedTools: Table<{ prefix: string; lastAt: number }, Hash>;

  constructor(
    private readonly context: Pick<ShardContext<'relay'>, 'tables' | 'findings'>,
    private readonly chains: ChainStore,
  ) {
    this.alertedTools = context.tables.openByHash('relay-told-tools', MAX_TOOL_PLACES);
  }

  /** The prefix of the widest open relay finding that covers the act's folder, and those of these links' entries. */
  relayAt(act: Act, ...links: RelayLink[]): string | undefined {
    let widest: string | undefined;
    for (const prefix of this.context.findings.prefixesOf(RELAYED, act)) {
      const isWider = widest === undefined || prefix.length < widest.length;
      if (isWider && covers(prefix, act.folder) && links.every(({ left }) => covers(prefix, left.folder)))
        widest = prefix;
    }
    return widest;
  }

  /** Reports a single pick-up, once for each surface, so that a popular entry's many readers add nothing. */
  pickup(act: Act, link: RelayLink, place: ToolPlace | undefined): void {
    const { findings } = this.context;
    const prefix = place?.prefix ?? reportPrefix(PICKED_UP, act, findings);
    if (findings.prefixesOf(PICKED_UP, act).includes(prefix) || this.relayAt(act)) return;
    const chain = [hopOf(link)];
    const observed = `One run picked up another's entry: ${describeChain(chain, prefix)}.`;
    findings.report(PICKED_UP, act, prefix, { severity: 'info', observed, witnesses: chainEvidence(chain), chain });
  }

  /** Reports the chain that ends with two links. Most only add evidence to a finding, and then need no wording. */
  relay(act: Act, before: RelayLink, last: RelayLink): void {
    const { findings } = this.context;
    const open = this.relayAt(act, before, last);
    if (open === undefined) {
      const links = this.chains.endingWith(last);
      for (const link of links) this.markCited(link);
      const witnesses = chainEvidence(links);
      this.report(act, this.placeOf(act, commonFolder(witnesses.map(({ folder }) => folder))), links, witnesses);
      return;
    }
    const witnesses = this.markCited(last) ? [last.taken] : [last.left, last.taken];
    if (!findings.cite(RELAYED, act, open, { severity: 'medium', witnesses, hops: MAX_HOPS }))
      this.report(act, open, this.chains.endingWith(last), witnesses);
  }

  /**
   * Reports a tool's protocol. If the tool appears in a second folder, the prefix widens and joins the same incident.
   */
  protocol(act: Act, last: RelayLink, place: ToolPlace): void {
    const key = hashText(place.tool.name, spaceKeyOf(act));
    const { time } = act.event;
    const row = this.alertedTools.get(key);
    const alerted = row && time - row.lastAt <= REALERT_MS ? row.prefix : undefined;
    const prefix = commonFolder([alerted ?? place.prefix, place.prefix]);
    this.alertedTools.set(key, { prefix: alerted === prefix ? alerted : detached(prefix), lastAt: time });
    if (alerted === prefix) return;
    const chain = this.chains.endingWith(last).map(hopOf);
    const tool = place.tool.title;
    const observed = `${describeExtent(chain).runs} passed state on through the protocol of ${tool}: ${describeChain(chain, prefix)}.`;
    const witnesses = chainEvidence(chain);
    const sign = { ...TOOL_PROTOCOL, headline: `Runs share state through ${tool}` };
    this.context.findings.report(sign, act, prefix, { severity: 'medium', observed, witnesses, chain, tool });
  }

  private report(act: Act, prefix: string, links: readonly RelayLink[], witnesses: Evidence[]): void {
    const chain = links.map(hopOf);
    const { runs, span } = describeExtent(chain);
    const observed = `${runs} passed something on within ${span}: ${describeChain(chain, prefix)}.`;
    this.context.findings.report(RELAYED, act, prefix, { severity: 'medium', observed, witnesses, chain });
  }

  /** Notes that a finding cites the write of a link's entry, and returns whether one did before. */
  private markCited({ note: key }: RelayLink): boolean {
    const note = this.chains.notes.get(key);
    if (note && !note.isCited) this.chains.notes.set(key, { ...note, isCited: true });
    return note?.isCited === true;
  }

  /** Merges a relay with a nearby open one, such as other mailboxes, threads or folders of an unknown tool. */
  private placeOf(act: Act, folder: string): string {
    const root = spaceRootOf(folder, act.space);
    const joint = this.context.findings.prefixesOf(RELAYED, act).flatMap((prefix) => {
      const common = commonFolder([prefix, folder]);
      const isNear = common.length > root.length || (isWithinReach(common, prefix) && isWithinReach(common, folder));
      return isNear ? common : [];
    });
    return joint.toSorted((a, b) => b.length - a.length)[0] ?? folder;
  }
}
