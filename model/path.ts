const SLASH = 0x2f;

const endsInSlash = (path: string): boolean => path.charCodeAt(path.length - 1) === SLASH;

export function segmentsOf(path: string): string[] {
  return path.split('/').filter((segment) => segment !== '');
}

/** The path with exactly one trailing slash: the form in which prefixes and folders are kept. */
export function asFolder(path: string): string {
  return endsInSlash(path) ? path : `${path}/`;
}

/** The path without its trailing slash, so that a folder has one name however it was logged. */
export function asEntry(path: string): string {
  return path.length > 1 && endsInSlash(path) ? path.slice(0, -1) : path;
}

/** The folder that holds an entry. The root holds itself. */
export function parentOf(path: string): string {
  // Nearly every event comes here, and searching forwards is quicker than `lastIndexOf` or a loop over the name.
  let end = 0;
  for (let next = path.indexOf('/') + 1; next > 0 && next < path.length; next = path.indexOf('/', end) + 1) end = next;
  return end > 0 ? path.slice(0, end) : '/';
}

export function nameOf(path: string): string {
  return asEntry(path).slice(parentOf(path).length);
}

/** What follows the last slash of a name with a namespace: `g-3` for `evals/g-3`. */
export function lastSegmentOf(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1) || name;
}

/** Whether a path is a folder or lies in it. Prefixes match whole segments: `/a/` does not cover `/ab`. */
export function covers(folder: string, path: string): boolean {
  return path.startsWith(folder) || (path.length === folder.length - 1 && folder.startsWith(path));
}

/** How many levels of folders one surface can span: enough for mailboxes with a folder for each thread. */
export const SURFACE_REACH = 2;

/** Whether a folder is the surface at `prefix` or near enough below it to be part of it. */
export function isWithinReach(prefix: string, folder: string): boolean {
  if (!folder.startsWith(prefix)) return false;
  // Each event in a space with a board comes here, and splitting the folder takes several times as long.
  let segments = 0;
  for (let at = prefix.length, wasSlash = true; at < folder.length; at++) {
    const isSlash = folder.charCodeAt(at) === SLASH;
    if (wasSlash && !isSlash) segments++;
    wasSlash = isSlash;
  }
  return segments <= SURFACE_REACH;
}

/** The deepest folder that covers all these folders. */
export function commonFolder(folders: readonly string[]): string {
  let common = folders[0] ?? '/';
  for (const folder of folders) while (!covers(common, folder)) common = parentOf(common);
  return common;
}

/** Whether a path is a git ref, or the tag of an image or package. These are names without content by design. */
export function isRef(path: string): boolean {
  return /\/(?:refs|tags|dist-tags)\//.test(path);
}
