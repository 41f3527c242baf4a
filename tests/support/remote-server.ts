import { once } from 'node:events';
import express from 'express';

export const REMOTE_TOKEN = 'a-token-for-the-remote-agent';

/** An Express app on loopback. Paths under /locked want the token, and a refusal quotes what was sent. */
export async function startRemoteServer(port = 0) {
  const app = express();
  const requests = [];
  app.use(express.json({ limit: '20mb' }), (request, response, next) => {
    const { originalUrl: path, headers, body } = request;
    requests.push({ path, headers, body, cut: () => request.socket.destroy() });
    if (!path.startsWith('/locked') || headers.authorization === `Bearer ${REMOTE_TOKEN}`) return next();
    response.status(401).send(`Bad token: ${headers.authorization}`);
  });
  const server = app.listen(port, '127.0.0.1');
  await once(server, 'listening');

  const gates = new Map();
  return {
    app,
    requests,
    url: `http://127.0.0.1:${server.address().port}`,
    /** Where an agent waits until the test lets it go on. */
    gate(name) {
      if (!gates.has(name)) {
        const gate = {};
        gate.opened = new Promise((resolve) => (gate.open = resolve));
        gates.set(name, gate);
      }
      return gates.get(name);
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Answers, or denies, what a run waits for. */
export function decide(onedoor, run, answer) {
  const decision = answer === undefined ? { decision: 'deny' } : { decision: 'approve', answer };
  return onedoor.api('POST', `/approvals/${run.approvals[0].approval_id}/decision`, decision);
}
