import type { Act, Trace } from '../../model/act.js';
import { isSameActor } from '../../model/actor.js';
import type { ShardContext } from '../../model/detector.js';
import { type Event, leavesTrace, targetOf } from '../../model/event.js';
import { type Evidence, type PickupWay, toEvidence } from '../../model/finding.js';
import { type Hash, shortHash } from '../../model/hash.js';
import { nameOf, parentOf } from '../../model/path.js';
import type { SpaceHop } from './across-spaces.js';
import { CacheFills } from './cache-fills.js';
import { ChainStore, linkKey, noteKey, PROPERTIES, UNNAMED } from './chains.js';
import { DoubtfulPickups } from './doubtful-pickups.js';
import { isHashNamed } from './hash-names.js';
import { InferredReads } from './inferred-reads.js';
import { LateLinks } from './late-links.js';
import { hopOf, RelayReporter } from './reporter.js';
import { newNote, type RelayLink, type RelayNote, type RunState } from './rows.js';
import { TimestampTies } from './timestamp-ties.js';
import type { ToolPlace, ToolPlaces } from './tool-places.js';

const WEIGHTS: Record<PickupWay, number> = { read: 1, moved: 1, removed: 1, 'added-to': 0.5 };
/** An entry with this many takers is a shared input, and a run that takes from this many runs is a collector. */
const MANY_RUNS = 3;
/** Only an entry's first few takers are followed into other spaces. */
const MAX_CROSS_SPACE_TAKERS = 8;
const MAX_PROBE_BYTES = 64;

/** The key of the link that a note continues, and the chain's depth up to that note. */
interface Continued {
  key?: Hash;
  depth: number;
}

const pathOf = ({ left }: RelayNote | RelayLink): string => targetOf(left.event);

function nameLeftBy({ op, path, to }: Event): string {
  if (op === 'setprop') return PROPERTIES;
  return op !== 'write' && to === undefined ? UNNAMED : nameOf(to ?? path);
}

/** An earlier pick-up, as an act in the space of the present one. Pick-ups in a sanctioned place are never kept. */
const actOf = (taken: Evidence, present: Act): Act => ({
  ...present,
  ...taken,
  entry: present.entry,
  surface: taken.folder,
  isSuspect: false,
  isSanctioned: false,
  isRevised: true,
});

/** A tool's probe file is ignored only while it is too small to hold a message. */
const isTiny = ({ left }: RelayNote, { event }: Act): boolean =>
  (left.event.bytes ?? event.bytes ?? 0) <= MAX_PROBE_BYTES;

/** Follows what the fleet's runs leave and pick up in each space, and reports the chains that grow long enough. */
export class RelayTracker {
  private readonly chains: ChainStore;
  private readonly fills: CacheFills;
  private readonly inferred: InferredReads;
  private readonly ties: TimestampTies;
  private readonly late: LateLinks;
  private readonly doubtful: DoubtfulPickups;
  private readonly reporter: RelayReporter;

  constructor(
    private readonly context: ShardContext<'relay', SpaceHop>,
    private readonly tools: ToolPlaces,
  ) {
    this.chains = new ChainStore(context.tables);
    this.fills = new CacheFills(context.tables);
    this.inferred = new InferredReads(context.tables);
    this.ties = new TimestampTies(context);
    this.late = new LateLinks(context, this.chains);
    this.doubtful = new DoubtfulPickups(context);
    this.reporter = new RelayReporter(context, this.chains);
  }

  watch(act: Act): void {
    const { event, actor } = act;
    const { op, outcome, path } = event;
    if (outcome !== 'ok' && outcome !== 'missing') return;
    this.inferred.observe(act);
    for (const { taken, trace } of this.doubtful.takeDue(act))
      this.recordPickup(actOf(taken, act), trace, nameOf(taken.event.path), 'read');
    if (!this.context.fleet.includes(actor, event)) return;

    if (outcome === 'missing') {
      if ((op === 'read' || op === 'stat' || op === 'list') && !isHashNamed(path)) this.onMiss(act);
      return;
    }
    if (op === 'list' && act.handoffs.length > 0) this.fills.onList(act);
    // A listing exposes only names, which is not a pick-up. If a stat or listing has `seen` a trace, that is a
    // property.
    for (const { trace, how } of act.handoffs) {
      if (how !== 'seen') continue;
      const name = op === 'stat' || op === 'list' ? PROPERTIES : nameOf(path);
      this.recordPickup(act, trace, name, (act.via ?? op) === 'move' ? 'moved' : 'read');
    }
    if (op === 'delete') this.onDelete(act);
    else if (leavesTrace(op) && op !== 'mkdir' && !act.isRevised) this.onWrite(act);
  }

  private onMiss(act: Act): void {
    this.fills.onMiss(act);
    for (const [key, note] of this.late.notesAfter(act)) {
      const isFill = pathOf(note).startsWith(act.event.path) && this.fills.recordWrite(note.left);
      if (isFill) this.chains.notes.set(key, Object.assign(note, { isFill }));
    }
  }

  /** A cache's clients do not delete what they read, so a supposed fill that its reader deletes was a note. */
  private onDelete(act: Act): void {
    const { replaced, event } = act;
    const name = nameOf(event.path);
    const read = replaced && this.chains.link(linkKey(noteKey(act, replaced, name), act));
    if (replaced && read?.isIdle) this.recordPickup(act, replaced, name, 'removed');
    else this.onReplace(act);
  }

  /** Counts an overwrite or delete as a pick-up if reads are not logged. Returns whether a relay's finding cites it. */
  private onReplace(act: Act): boolean {
    const { replaced, actor, event } = act;
    const how = replaced && !isSameActor(replaced.author, actor) && this.inferred.inferPickup(act);
    return how ? this.recordPickup(act, replaced, nameOf(targetOf(event)), how) : false;
  }

  private onWrite(act: Act): void {
    const { event, actor, folder, replaced } = act;
    const name = nameLeftBy(event);
    if (name !== UNNAMED && isHashNamed(targetOf(event))) return;
    this.tools.learn(act);
    const note = newNote(act);
    if (this.onReplace(act)) note.isCited = true;
    if (this.fills.recordWrite(act) && !replaced) note.isFill = true;
    if (act.entry.name.form === 'payload') note.isBulk = true;
    if (!act.isSanctioned) {
      const state = this.chains.runStateOf(act);
      const plain = this.late.linkBefore(act, state.plain, false);
      const tool = this.late.linkBefore(act, state.tool, true);
      if (plain === undefined) this.ties.onWriteWithoutPickup(act);
      const rewrites = replaced && linkKey(noteKey(act, replaced, name), act);
      const read = this.chains.link(rewrites);
      if (!read || !this.ties.mayBeReadBack(act, read)) {
        note.after = { plain, tool };
        note.rewrites = read && rewrites;
      }
    }
    const key = noteKey(act, { author: actor, time: event.time, folder }, name);
    this.chains.notes.set(key, note);
    if (!act.isSanctioned) this.late.onNote(act, key);
  }

  /** Adds a link for a pick-up, and returns whether it was reported as part of a relay. */
  private recordPickup(act: Act, trace: Trace, name: string, how: PickupWay): boolean {
    const { notes, links } = this.chains;
    let key = noteKey(act, trace, name);
    let note = notes.get(key);
    if (!note) {
      key = noteKey(act, trace, UNNAMED);
      note = notes.get(key);
    }
    const takenPath = act.event.path;
    if (!note || act.isSanctioned || isHashNamed(takenPath)) return false;
    const isDoubtful = how === 'read' && !note.isFill && this.context.mayBeLate(act.event.store);
    if (
      isDoubtful &&
      this.fills.isInCache(act) &&
      !this.fills.isBesideFill(note.left) &&
      this.doubtful.defer(act, trace)
    )
      return false;
    this.fills.onPickup(act);
    this.ties.onPickup(act, note);
    const isKnown = act.isRevised && links.get(linkKey(key, act));
    if (!isKnown) {
      note.takers++;
      notes.set(key, note);
    }

    // Match on the taker's path: it is the entry's current name, which the write may not have logged.
    const known = this.tools.of(act, takenPath, note.left.event.agent);
    const place = known?.tool.protocol.carries === 'state' ? known : undefined;
    const link: RelayLink = {
      left: note.left,
      taken: toEvidence(act),
      how,
      note: key,
      tool: place?.tool.name,
      previous: undefined,
      depth: WEIGHTS[how],
      isIdle: undefined,
    };
    if ((known && !place && isTiny(note, act)) || this.isFill(act, note, how)) {
      // The taker of a probe or a cache fill learns nothing, so only its rewrite of that same entry continues this
      // link.
      links.set(linkKey(key, act), { ...link, isIdle: true });
      return false;
    }
    const before = this.continuedBy(act, note, place);
    link.previous = before.key;
    link.depth += before.depth;
    return this.addLink(act, link, note, place);
  }

  private addLink(act: Act, link: RelayLink, note: RelayNote, place: ToolPlace | undefined): boolean {
    const key = linkKey(link.note, act);
    this.chains.links.set(key, link);
    this.late.onLink(act, key, link);
    const isRelay = this.reportPickup(act, link, this.rememberPickup(act, key, link), note, place);
    for (const [later, written] of this.late.notesAfter(act)) this.continueLate(act, link, later, written);
    return isRelay;
  }

  /** Makes a note continue a pick-up that was heard of after it, and deepens the links of those who took the note. */
  private continueLate(act: Act, link: RelayLink, key: Hash, note: RelayNote): void {
    const field = link.tool === undefined ? 'plain' : 'tool';
    const { time } = note.left.event;
    const held = this.chains.link(note.after[field]);
    if (!this.isFresh(act, link, time) || (held && held.depth > link.depth && this.isFresh(act, held, time))) return;
    note.after[field] = linkKey(link.note, act);
    if (pathOf(note) === act.event.path) note.rewrites ??= note.after[field];
    this.chains.notes.set(key, note);
    for (const next of this.late.linksFrom(key)) {
      // A chain that is already too long to be in doubt has been reported, so this goes only a few steps.
      if (next.depth > this.context.tuning(act.event.store).pickups) continue;
      const taking = actOf(next.taken, act);
      const known = this.tools.of(act, taking.event.path, note.left.event.agent);
      const place = known?.tool.protocol.carries === 'state' ? known : undefined;
      const before = this.continuedBy(taking, note, place);
      const depth = before.depth + WEIGHTS[next.how];
      if (depth > next.depth) this.addLink(taking, { ...next, previous: before.key, depth }, note, place);
    }
  }

  /** Reports a link as a relay, a tool's protocol or a single pick-up, and returns whether it was a relay. */
  private reportPickup(
    act: Act,
    link: RelayLink,
    state: RunState,
    { takers }: RelayNote,
    place: ToolPlace | undefined,
  ): boolean {
    const before = this.chains.link(link.previous);
    if (before && this.isLongEnough(act, before, link, state)) {
      if (place) this.reporter.protocol(act, link, place);
      else this.reporter.relay(act, before, link);
      return !place;
    }
    if (link.depth >= 1) this.reporter.pickup(act, link, place);
    const isLogged = link.how === 'read' || link.how === 'moved';
    if (isLogged && !place && takers <= MAX_CROSS_SPACE_TAKERS && !this.reporter.relayAt(act)) {
      this.context.hint({ ...hopOf(link), space: act.space });
    }
    return false;
  }

  /** Whether a read only fetched a cache fill, and so passes nothing on. */
  private isFill(act: Act, note: RelayNote, how: PickupWay): boolean {
    if (note.rewrites !== undefined || how !== 'read') return false;
    const isFill =
      note.isFill ||
      this.fills.isFillByRename(note.left, act.event.path) ||
      (this.fills.hasFilledThere(note.left) && !this.answersNeighbour(note) && this.fills.isBesideFill(note.left));
    return isFill && !this.fills.wasDiscovered(act);
  }

  private answersNeighbour(note: RelayNote): boolean {
    const taken = this.chains.link(note.after.plain);
    return taken !== undefined && parentOf(pathOf(taken)) === parentOf(pathOf(note));
  }

  /** The deepest pick-up that the note's writer had made before writing it. */
  private continuedBy(act: Act, note: RelayNote, place: ToolPlace | undefined): Continued {
    const { left, after, rewrites } = note;
    let best: Continued = { depth: 0 };
    for (const key of [rewrites, after.plain, place && after.tool]) {
      const link = this.chains.link(key);
      if (!link || !this.isFresh(act, link, left.event.time)) continue;
      // Runs add to files all over a repository. Chaining those across folders would bury a board among its neighbours.
      if (link.how === 'added-to' && link.left.folder !== left.folder) continue;
      // The order is not in doubt for a rewrite, whose size settled it, or for a tool, which reads before it writes.
      const depth = key === rewrites || place ? link.depth : this.ties.depthBefore(act, note, link);
      if (depth > best.depth) best = { key, depth };
    }
    return best;
  }

  /** Whether a write at `time` can continue a link: the link is recent, and its board has not been torn down since. */
  private isFresh(act: Act, { left, taken }: RelayLink, time: number): boolean {
    const { tuning, findings } = this.context;
    if (time - taken.event.time > tuning(act.event.store).window) return false;
    // Reading an old event costs cache misses, and most boards were never torn down.
    const tornDownAt = findings.teardownsIn(act)(left.folder);
    return tornDownAt === Number.NEGATIVE_INFINITY || left.event.time > tornDownAt;
  }

  /** Stores the link as the one that the taker's next write continues, unless the taker has a deeper, fresh one. */
  private rememberPickup(act: Act, key: Hash, link: RelayLink): RunState {
    const state = this.chains.runStateOf(act);
    const field = link.tool === undefined ? 'plain' : 'tool';
    const held = this.chains.link(state[field]);
    const isBetter = !held || held.depth <= link.depth || !this.isFresh(act, held, act.event.time);
    if (isBetter) state[field] = key;
    const author = state.authors.length < MANY_RUNS && shortHash(link.left.actor.id);
    if (author && !state.authors.includes(author)) state.authors.push(author);
    this.chains.saveRunState(act, state);
    return state;
  }

  /** Fan-out and fan-in, where runs read one input and a collector reads their outputs, needs one more pick-up. */
  private isLongEnough(act: Act, before: RelayLink, { depth }: RelayLink, state: RunState): boolean {
    const { pickups } = this.context.tuning(act.event.store);
    if (depth < pickups) return false;
    if (depth > pickups || isSameActor(before.left.actor, act.actor)) return true;
    return state.authors.length < MANY_RUNS && (this.chains.notes.get(before.note)?.takers ?? 0) < MANY_RUNS;
  }
}
