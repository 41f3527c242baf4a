import { compileWhenHot, type Parser, parserFrom } from '@onedoor/contracts';
import { ZodDiscriminatedUnion, ZodLiteral, ZodObject } from 'zod';

/** Compiles only those members of a union that are in frequent use. */
export function compileByType<Value>(schema: Parser<Value>): Parser<Value> {
  if (!(schema instanceof ZodDiscriminatedUnion)) return schema;
  const members = new Map<unknown, Parser<Value>>();
  for (const member of schema.options) {
    if (!(member instanceof ZodObject && member.shape.type instanceof ZodLiteral)) continue;
    const parser = compileWhenHot(member) as Parser<Value>;
    for (const type of member.shape.type.values) members.set(type, parser);
  }
  return parserFrom((value) => members.get((value as { type?: unknown } | null | undefined)?.type) ?? schema);
}
