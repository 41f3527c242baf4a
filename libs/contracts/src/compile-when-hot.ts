import { compile, type ZodType } from 'zod';

const HOT_AFTER_USES = 20;

export type Parser<Value> = Pick<ZodType<Value>, 'parse' | 'safeParse'>;

/** A parser that asks which one to use for each value. */
export function parserFrom<Value>(choose: (value: unknown) => Parser<Value>): Parser<Value> {
  return { parse: (value) => choose(value).parse(value), safeParse: (value) => choose(value).safeParse(value) };
}

/** A compiled schema parses several times as fast, but compiling all of them would take a tenth of a start. */
export function compileWhenHot<Value>(schema: ZodType<Value>): Parser<Value> {
  let current = schema;
  let uses = 0;
  return parserFrom(() => {
    if (++uses === HOT_AFTER_USES) current = compile(schema);
    return current;
  });
}
