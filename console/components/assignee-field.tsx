import type { VNode } from 'preact';
import { useContext, useId } from 'preact/hooks';
import { CallerContext } from '../api.js';
import { usePeople } from './filters.js';
import { Field, Options } from './form.js';

/** Starts with the present assignee, or else the caller, and suggests the names that are in use. */
export function AssigneeField({ assignee }: { assignee?: string | null }): VNode {
  const { name: me } = useContext(CallerContext);
  const names = [...new Set([me, ...usePeople().assignees])];
  const id = useId();
  return (
    <Field label="To (leave it empty for nobody)">
      <input name="assignee" maxLength={128} defaultValue={assignee ?? me} list={id} autocomplete="off" />
      <datalist id={id}>
        <Options of={names.map((name) => [name, name])} />
      </datalist>
    </Field>
  );
}
