export default async (turn) => `You said: ${turn.text}`;
