import { z } from 'zod';
import { HttpUrl, oneOrMany, Text } from './values.ts';

const LOOPBACK = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\])([:/]|$)/i;

const Domain = Text.toLowerCase()
  .transform((domain) => domain.replace(/^@/, ''))
  .pipe(z.string().regex(/^[^\s@*/]+$/, 'must be what follows the "@" of an address, such as example.com'));

/** An OpenID Connect provider for the console. `domains` has no default, since most providers sign in anybody. */
export const SignIn = z.strictObject({
  issuer: HttpUrl.refine((url) => /^https:/i.test(url) || LOOPBACK.test(url), 'must start with https://'),
  clientId: Text,
  clientSecret: Text,
  domains: oneOrMany(Domain).refine((domains) => domains.length > 0, 'must name at least one, such as example.com'),
});
export type SignIn = z.infer<typeof SignIn>;
