import type { Plugin } from 'rolldown';
import { Visitor } from 'rolldown/utils';

/**
 * On Node 20, `{ ...row, added }` gives each result a hidden class of its own, which made copying a row 6 times slower,
 * and slows all that reads it. Naming the usual prototype first means the same, and takes V8's ordinary path.
 */
export const fastSpread: Plugin = {
  name: 'fast-spread',
  renderChunk(code) {
    const starts: number[] = [];
    new Visitor({
      ObjectExpression({ start, properties }) {
        if (properties.length > 1 && properties[0]?.type === 'SpreadElement') starts.push(start + 1);
      },
    }).visit(this.parse(code));
    return [0, ...starts].map((start, index) => code.slice(start, starts[index])).join(' __proto__: Object.prototype,');
  },
};
