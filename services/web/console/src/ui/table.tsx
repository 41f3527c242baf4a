import type { ReactNode } from 'react';

interface TableProps<Item> {
  items: Item[];
  keyOf(item: Item): string;
  /** By heading. The first takes the room that is left. On a narrow screen each row becomes a card. */
  columns: Record<string, (item: Item) => ReactNode>;
}

export function Table<Item>({ items, keyOf, columns }: TableProps<Item>): ReactNode {
  return (
    <div className="card">
      <table className="table">
        <thead>
          <tr>
            {Object.keys(columns).map((heading) => (
              <th key={heading} scope="col">
                <span className={heading === 'Actions' ? 'unseen' : undefined}>{heading}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={keyOf(item)}>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading}>{cell(item)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
