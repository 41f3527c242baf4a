import { compile, ZodDiscriminatedUnion, ZodLiteral, ZodObject, type ZodType } from 'zod';
import type { Parser } from './service.ts';

/** Compiles each member of a union when its type is first seen. All at once, they take an eighth of a start. */
export function compileOnUse<Value>(schema: Parser<Value>): Parser<Value> {
  if (!(schema instanceof ZodDiscriminatedUnion)) return schema;
  const members = new Map<unknown, { member: ZodType; compiled?: ZodType }>();
  for (const member of schema.options) {
    if (member instanceof ZodObject && member.shape.type instanceof ZodLiteral) {
      for (const type of member.shape.type.values) members.set(type, { member });
    }
  }
  const parserOf = (value: unknown): Parser<Value> => {
    const found = members.get((value as { type?: unknown } | null | undefined)?.type);
    if (!found) return schema;
    found.compiled ??= compile(found.member);
    return found.compiled as Parser<Value>;
  };
  return { parse: (value) => parserOf(value).parse(value), safeParse: (value) => parserOf(value).safeParse(value) };
}
