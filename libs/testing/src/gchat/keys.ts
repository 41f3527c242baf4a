import { generateKeyPairSync, type KeyObject, randomUUID, sign, verify } from 'node:crypto';

const encode = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');

/** An RSA key that is made on the spot, and worth nothing anywhere else. */
export class SigningKey {
  readonly id: string = randomUUID();
  readonly #pair: { publicKey: KeyObject; privateKey: KeyObject } = generateKeyPairSync('rsa', { modulusLength: 2048 });

  get publicPem(): string {
    return this.#pair.publicKey.export({ type: 'spki', format: 'pem' }).toString();
  }

  get privatePem(): string {
    return this.#pair.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  }

  sign(claims: object, header: object = {}): string {
    const signed = `${encode({ alg: 'RS256', typ: 'JWT', kid: this.id, ...header })}.${encode(claims)}`;
    return `${signed}.${sign('sha256', Buffer.from(signed), this.#pair.privateKey).toString('base64url')}`;
  }

  /** The claims of a JWT, if this key signed it. */
  read(jwt: string): Record<string, unknown> | undefined {
    const [header, claims = '', signature = ''] = jwt.split('.');
    const signed = Buffer.from(`${header}.${claims}`);
    if (!verify('sha256', signed, this.#pair.publicKey, Buffer.from(signature, 'base64url'))) return undefined;
    return JSON.parse(Buffer.from(claims, 'base64url').toString());
  }
}
