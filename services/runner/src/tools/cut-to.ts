/** Tells the model how much is missing. */
export function cutTo(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).toWellFormed()}\n[cut: ${text.length - Math.floor(length)} more characters]`;
}
