/** Characters that show as nothing or as a plain space, or that reorder what is around them. */
const UNSEEN = /(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Escapes them as JSON allows, so that an approver sees every character that a tool will get. */
export function spellOutUnseen(text: string): string {
  return text.replace(UNSEEN, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );
}
