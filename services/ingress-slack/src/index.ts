export { slackEventsRoute } from './events-route.ts';
