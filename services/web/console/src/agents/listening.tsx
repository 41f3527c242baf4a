import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TriggersView } from '../api/types.ts';
import { withFields } from '../ui/controls.tsx';

type Filter = TriggersView['listen'][number];

function keywordsOf(typed = ''): string[] | undefined {
  const keywords = typed
    .split(',')
    .map((word) => word.trim())
    .filter(Boolean);
  return keywords.length > 0 ? keywords : undefined;
}

/** The rooms that an agent listens to. Whatever else a filter holds is shown, and kept. */
export function Listening({
  triggers,
  onChange,
}: {
  triggers: TriggersView;
  onChange(listen: Filter[]): void;
}): ReactNode {
  const { listen, in_file, joined_rooms } = triggers;
  const isHeard = (...names: unknown[]): boolean => listen.some(({ room }) => names.includes(room));
  const unheard = joined_rooms.filter(({ id, name }) => !isHeard(id, `#${name}`));
  const add = (index: number): void => {
    const { platform, id, name } = unheard[index] ?? {};
    const inFile = in_file.listen.filter(({ room }) => room === id || room === `#${name}`);
    onChange([...listen, ...(inFile.length > 0 ? inFile : [{ platform, room: id }])]);
  };
  return (
    <>
      {listen.map((filter, index) => {
        const { room, platform: _, keywords, ...rest } = filter;
        const known = joined_rooms.find(({ id }) => id === room);
        const name = known ? `#${known.name}` : room;
        const save = withFields((fields) =>
          onChange(listen.with(index, { ...filter, keywords: keywordsOf(fields.keywords) })),
        );
        return (
          <form key={`${index} ${JSON.stringify(filter)}`} className="row" onSubmit={save}>
            <span className="chip room">
              <span className="clipped">{name}</span>
            </span>
            <input
              className="spacer"
              name="keywords"
              aria-label={`Keywords in ${name}`}
              placeholder="Every message. Or keywords, with commas"
              defaultValue={keywords?.join(', ')}
            />
            {Object.entries(rest).map(([part, value]) => (
              <code key={part} className="quiet">{`${part}: ${value}`}</code>
            ))}
            <button type="submit" className="button">
              Save
            </button>
            <button
              type="button"
              className="icon-button"
              title={`Stop listening to ${name}`}
              onClick={() => onChange(listen.toSpliced(index, 1))}
            >
              <X />
            </button>
          </form>
        );
      })}
      {unheard.length > 0 && (
        <form className="row" onSubmit={withFields(({ room }) => add(Number(room)))}>
          <select name="room" aria-label="Room">
            {unheard.map(({ id, name }, index) => (
              <option key={id} value={index}>
                #{name}
              </option>
            ))}
          </select>
          <button type="submit" className="button">
            Listen there
          </button>
        </form>
      )}
    </>
  );
}
