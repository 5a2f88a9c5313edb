import type { Act } from '../../model/act.js';
import { type Event, leavesTrace, targetOf } from '../../model/event.js';
import { asEntry, parentOf, segmentsOf } from '../../model/path.js';
import { folderAbove, transferOf, UNNAMED_MS } from '../engine/shard/places.js';
import { canonicalPath } from './place.js';
import { namingEvent, type TrackedTrace, trackedTraceOf } from './tracked-trace.js';

/** Deeper path segments are joined into one name, so that a path of any depth costs little. */
const MAX_DEPTH = 24;

/** The traces at or below a folder, each with its path relative to that folder. */
type FolderContent = [TrackedTrace, string][];

interface TreeNode {
  entry?: TrackedTrace;
  properties?: TrackedTrace;
  children?: Map<string, TreeNode>;
  /** Every trace ever left in this folder, oldest first. It only grows, so an index range can stand for a listing. */
  listed?: TrackedTrace[];
  unnamed?: TrackedTrace[];
  /** The last subfolder that was moved to a name that the log does not give, with its content. */
  unnamedFolder?: { move: TrackedTrace; held: FolderContent };
  /** The move or copy that brought this folder from another space. It may hold entries older than the log. */
  imported?: TrackedTrace;
}

/** The traces that one act left or came across. */
export interface ActEffect {
  sequence: number;
  left: TrackedTrace[];
  /** The traces whose content was fetched. */
  read: TrackedTrace[];
  /** The traces of which only the existence was shown. */
  noticed: TrackedTrace[];
  /** For a listing: every trace ever left in the folder, including those already removed. */
  listed?: readonly TrackedTrace[];
}

function* below(node: TreeNode, path = ''): Iterable<[TrackedTrace, string]> {
  for (const trace of [node.entry, node.properties]) if (trace) yield [trace, path];
  for (const trace of node.unnamed ?? []) yield [trace, path];
  for (const [name, child] of node.children ?? []) yield* below(child, `${path}/${name}`);
}

function end(trace: TrackedTrace | undefined, sequence: number, withFolder = false): void {
  if (trace) trace.ended ??= { sequence, withFolder };
}

/** Rebuilds the stores' directory trees from their logs. Pass it each store's acts in order of time. */
export class StoreTree {
  private readonly root: TreeNode = {};
  private sequence = 0;

  /**
   * `admits` decides whether to keep each new trace, and so bounds the tree. `namesFolders` says whether a trace that
   * brings folders into being, as in a bucket, is also shown by a listing in which one of those appears.
   */
  constructor(
    private readonly admits: (trace: TrackedTrace) => boolean,
    private readonly namesFolders?: (trace: TrackedTrace) => boolean,
  ) {}

  take(act: Act): ActEffect {
    const { event } = act;
    const effect: ActEffect = { sequence: ++this.sequence, left: [], read: [], noticed: [] };
    const names = namesOf(event, event.path);
    if (event.outcome === 'missing') this.markMissing(event, names);
    if (event.outcome !== 'ok') return effect;

    if (event.op === 'delete') this.delete(event, names, effect);
    else if (event.op === 'move' || event.op === 'copy') this.transfer(act, names, effect);
    else if (event.op === 'read' || event.op === 'stat' || event.op === 'list') this.lookUp(event, names, effect);
    else if (leavesTrace(event.op) && act.left) this.addTrace(trackedTraceOf(act, event.path, this.sequence), effect);
    return effect;
  }

  /** Whether the tree has anything at a new trace's path. */
  holds(trace: TrackedTrace): boolean {
    return this.nodeAt(namesOf(namingEvent(trace), trace.path)) !== undefined;
  }

  private addTrace(trace: TrackedTrace, effect: ActEffect): void {
    if (!this.admits(trace)) return;
    const { path, folder } = trace;
    const event = namingEvent(trace);
    const names = namesOf(event, path);
    const above = this.namesFolders?.(trace) ? this.ensureFolders(names.slice(0, -1)) : [];
    const parent = this.ensureNode(names.slice(0, -1));
    if (trace.isUnnamed) {
      parent.unnamed ??= [];
      parent.unnamed.push(trace);
    } else {
      const node = this.ensureNode(names);
      const slot = trace.isProperties ? 'properties' : 'entry';
      end(node[slot], this.sequence);
      node[slot] = trace;
    }
    for (const node of new Set([...above, parent, this.ensureNode(namesOf(event, folder))])) {
      node.listed ??= [];
      node.listed.push(trace);
    }
    effect.left.push(trace);
  }

  private lookUp(event: Event, names: string[], effect: ActEffect): void {
    const { entry, properties, listed } = this.nodeAt(names) ?? this.discover(event, names, effect);
    if (entry) {
      entry.isMissing = false;
      (event.op === 'read' ? effect.read : effect.noticed).push(entry);
    }
    if (properties && event.op !== 'read') effect.read.push(properties);
    if (event.op === 'list') effect.listed = listed;
  }

  /** A move replaces all that was at its destination, and a copy adds to it. */
  private transfer(act: Act, names: string[], effect: ActEffect): void {
    const { event } = act;
    const { isWithinSpace, isRename } = transferOf(event);
    const source = this.nodeAt(names) ?? this.discover(event, names, effect);
    const held = [...below(source)].filter(([trace]) => trace !== source.entry);
    if (source.entry) effect.read.push(source.entry);
    if (!isRename) effect.read = effect.read.concat(held.map(([trace]) => trace));

    const made = { ...trackedTraceOf(act, targetOf(event), this.sequence), isUnnamed: event.to === undefined };
    if (event.op === 'move') for (const path of [event.path, made.path]) this.remove(namesOf(event, path));
    this.addTrace(made, effect);
    if (made.isUnnamed) {
      if (isRename && held.length > 0) this.ensureNode(names.slice(0, -1)).unnamedFolder = { move: made, held };
      return;
    }
    if (!isWithinSpace && effect.left.includes(made)) this.ensureNode(namesOf(event, made.path)).imported = made;
    this.addFolderContent(made, held, effect);
  }

  /** Adds a moved or copied folder's traces under its new path. */
  private addFolderContent(made: TrackedTrace, held: FolderContent, effect: ActEffect): void {
    const { target, isRename } = transferOf(made.event);
    for (const [old, rest] of held) {
      const path = asEntry(made.path) + rest;
      const folder = rest === '' ? made.folder : folderAbove(parentOf(path), target.inner);
      const renamed = { from: old, by: made.event };
      const carried = isRename ? { ...old, sequence: this.sequence, ended: undefined, renamed } : made;
      this.addTrace({ ...carried, path, folder, isProperties: old.isProperties }, effect);
    }
  }

  private delete(event: Event, names: string[], effect: ActEffect): void {
    const isFound =
      this.nodeAt(names) ?? this.nameUnnamedEntry(event, names) ?? this.nameUnnamedFolder(event, names, effect);
    if (isFound) this.remove(names);
  }

  private remove(names: string[]): void {
    const node = this.nodeAt(names);
    for (const [trace, rest] of node ? below(node) : []) end(trace, this.sequence, rest !== '');
    this.nodeAt(names.slice(0, -1))?.children?.delete(names.at(-1) ?? '');
  }

  /** Explains an entry that nobody was seen to write, if an earlier move or copy can have put it here. */
  private discover(event: Event, names: string[], effect: ActEffect): TreeNode {
    if (event.path.endsWith('/')) return {};
    return (
      this.nameUnnamedEntry(event, names) ??
      this.nameUnnamedFolder(event, names, effect) ?? { entry: this.importAbove(names) }
    );
  }

  private nameUnnamedEntry({ time, path }: Event, names: string[]): TreeNode | undefined {
    const unnamed = this.nodeAt(names.slice(0, -1))?.unnamed;
    const entry = unnamed?.at(-1);
    if (!entry || time - entry.event.time > UNNAMED_MS) return undefined;
    unnamed?.pop();
    Object.assign(entry, { path, isUnnamed: false });
    return Object.assign(this.ensureNode(names), { entry });
  }

  /** Gives a folder that was moved to an unlogged name the path's first unknown name, if it held this entry. */
  private nameUnnamedFolder(event: Event, names: string[], effect: ActEffect): TreeNode | undefined {
    let [parent, depth] = [this.root, 0];
    for (let child = this.nodeAt(names.slice(0, 1)); child; child = parent.children?.get(names[++depth] ?? ''))
      parent = child;
    const { move, held = [] } = parent.unnamedFolder ?? {};
    const rest = `/${names.slice(depth + 1).join('/')}`;
    if (!move || event.time - move.event.time > UNNAMED_MS || !held.some(([, each]) => each === rest)) return undefined;
    parent.unnamedFolder = undefined;
    parent.unnamed = parent.unnamed?.filter((each) => each !== move);
    Object.assign(move, { path: event.path.slice(0, 1 - rest.length), isUnnamed: false });
    this.ensureNode(names.slice(0, depth + 1)).entry = move;
    this.addFolderContent(move, held, effect);
    return this.nodeAt(names);
  }

  private importAbove(names: string[]): TrackedTrace | undefined {
    let node: TreeNode | undefined = this.root;
    let imported: TrackedTrace | undefined;
    for (const name of names) {
      node = node?.children?.get(name);
      imported = node?.imported ?? imported;
    }
    return imported;
  }

  private markMissing({ op, path }: Event, names: string[]): void {
    const node = this.nodeAt(names);
    if (!node) return;
    if (op === 'list') for (const [trace] of below(node)) trace.isMissing = true;
    // In a bucket, `a` can be missing while `a/` and `a/b` exist, so only the exact path counts.
    else if ((op === 'read' || op === 'stat') && node.entry?.path === path) node.entry.isMissing = true;
  }

  private nodeAt(names: readonly string[]): TreeNode | undefined {
    let node: TreeNode | undefined = this.root;
    for (const name of names) node = node?.children?.get(name);
    return node;
  }

  /** Makes the folders of a path, and returns those that got a new subfolder. */
  private ensureFolders(names: readonly string[]): TreeNode[] {
    const parents = names
      .map((_, depth) => names.slice(0, depth))
      .filter((_, depth) => depth > 0 && !this.nodeAt(names.slice(0, depth + 1)));
    return parents.map((parent) => this.ensureNode(parent));
  }

  private ensureNode(names: readonly string[]): TreeNode {
    let node = this.root;
    for (const name of names) {
      node.children ??= new Map();
      const child = node.children.get(name) ?? {};
      node.children.set(name, child);
      node = child;
    }
    return node;
  }
}

function namesOf(event: Event, path: string): string[] {
  const names = [event.store, ...segmentsOf(canonicalPath(event, path))];
  return names.length > MAX_DEPTH ? [...names.slice(0, MAX_DEPTH), names.slice(MAX_DEPTH).join('/')] : names;
}
