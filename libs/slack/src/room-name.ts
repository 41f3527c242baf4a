const MAX_NAME_LENGTH = 80;

/** Slack takes lower-case letters, digits, "-" and "_". Whether it takes other alphabets is unconfirmed. */
export function validRoomName(wanted: string, variant: number): string {
  const suffix = variant > 1 ? `-${variant}` : '';
  const plain = wanted.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = plain.replace(/[^a-z0-9_]+/g, '-').replace(/^[-_]+/, '');
  return (words.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/[-_]+$/, '') || 'agent') + suffix;
}
