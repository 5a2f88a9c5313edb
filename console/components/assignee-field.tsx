import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { CallerContext } from '../api.js';
import { usePeople } from './filters.js';
import { Field } from './form.js';

const MAX_SUGGESTED = 8;

/** Starts with the present assignee, or else the caller, and suggests the names that are in use. */
export function AssigneeField({ assignee }: { assignee?: string | null }): VNode {
  const { name: me } = useContext(CallerContext);
  const [chosen, choose] = useState(assignee ?? me);
  const names = [...new Set([me, ...usePeople().assignees])].slice(0, MAX_SUGGESTED);
  return (
    <>
      <Field label="To (leave it empty for nobody)">
        <input name="assignee" maxLength={128} value={chosen} onInput={(event) => choose(event.currentTarget.value)} />
      </Field>
      <div class="standing">
        {names.map((name) => (
          <button key={name} type="button" class="small" onClick={() => choose(name)}>
            {name}
          </button>
        ))}
      </div>
    </>
  );
}
