import type { ReactNode } from 'react';
import { request } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import type { AutomationView } from '../api/types.ts';
import { OnOff, Overridden } from './controls.tsx';
import { Problem } from './page.tsx';

interface SwitchProps {
  path: string;
  of: Pick<AutomationView, 'id' | 'enabled' | 'differs_from_file'>;
}

/** For whatever the file enables and a person may override. */
export function EnableSwitch({ path, of: { id, enabled, differs_from_file } }: SwitchProps): ReactNode {
  const set = useAction((to: boolean | null) => request('PATCH', `${path}/${encodeURIComponent(id)}`, { enabled: to }));
  return (
    <div className="row end unbroken">
      <Problem error={set.error} />
      {differs_from_file && <Overridden onRevert={() => set.mutate(null)} />}
      <OnOff label={`Enable ${id}`} on={enabled} onChange={set.mutate} />
    </div>
  );
}
