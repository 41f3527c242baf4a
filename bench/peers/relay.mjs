// The least that can answer a mention: it checks and stores nothing. It shows the ceiling of the driver and stand-in.
import { createServer } from 'node:http';
import { Pool } from 'undici';
import { announce, apiUrl, echo, host, port } from './settings.mjs';

const { origin, pathname } = new URL('chat.postMessage', apiUrl);
const slack = new Pool(origin);
const ignoreAnswer = { onRequestStart() {}, onResponseError: (_controller, error) => console.error(error) };

createServer((request, response) => {
  let json = '';
  request.setEncoding('utf8').on('data', (chunk) => {
    json += chunk;
  });
  request.on('end', () => {
    response.end();
    const { channel, ts, text } = JSON.parse(json).event;
    const body = new URLSearchParams({ channel, thread_ts: ts, text: echo(text) }).toString();
    slack.dispatch({ method: 'POST', path: pathname, body }, ignoreAnswer);
  });
}).listen(port, host, announce);
