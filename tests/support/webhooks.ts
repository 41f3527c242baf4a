import { createHmac } from 'node:crypto';

/** Posts this very text to a workflow, signed. Gives `{ status, body }`. */
export async function postWebhook(onedoor, workflowId, { id, text, secret, ageSeconds = 0 }) {
  const timestamp = Math.floor(Date.now() / 1000) - ageSeconds;
  const signature = createHmac('sha256', secret).update(`${id}.${timestamp}.${text}`).digest('base64');
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };
  const response = await fetch(`${onedoor.url}/api/v1/workflows/${workflowId}/webhook`, {
    method: 'POST',
    headers,
    body: text,
  });
  return { status: response.status, body: await response.json() };
}
