import { faultOfSilence, messageOf, type PostFault } from '@onedoor/contracts';
import { WebAPIHTTPError, WebAPIPlatformError, WebAPIRateLimitedError, WebAPIRequestError } from '@slack/web-api';

const DEFAULT_RETRY_AFTER_MS = 1000;

const TRY_LATER =
  /^(request_timeout|team_added_to_org|org_login_required|external_channel_migrating|message_limit_exceeded)$/;
const INSTALLATION =
  /^(token_expired|invalid_auth|account_inactive|token_revoked|not_authed|not_allowed_token_type|team_access_not_granted|accesslimited)$/;
const DESTINATION =
  /^(not_in_channel|(channel|users?|thread|message)_not_found|cant_(update|delete)_message|edit_window_closed|is_inactive|block_mismatch|stopped_by_user|user_not_in_channel|is_archived|restricted_action.*|cannot_reply_to_message|cannot_dm_bot|messages_tab_disabled|ekm_access_denied|no_permission|slack_connect_.*_blocked)$/;
const TOO_LONG = /^(msg_too_long|msg_blocks_too_long|msg_blocks_too_many)$/;
const BAD_CONTENT =
  /^(invalid_blocks.*|invalid_chunks|no_text|markdown_text_conflict|too_many_attachments|invalid_arguments|.*metadata.*)$/;

/** Slack's own error code, if that is what this is. A 200 that is not JSON arrives as a code too, and is not one. */
export function codeOf(error: unknown): string | undefined {
  const code = error instanceof WebAPIPlatformError ? error.data.error : undefined;
  return typeof code === 'string' && /^\w{1,80}$/.test(code) ? code : undefined;
}

/** What a failed call means for what it tried to do. Whatever is not known to have changed nothing is `unknown`. */
export function faultOf(error: unknown): PostFault {
  if (error instanceof WebAPIRateLimitedError) return { kind: 'rate-limited', retryAfterMs: error.retryAfter * 1000 };
  if (error instanceof WebAPIHTTPError) return { kind: 'unknown', cause: `Slack answered HTTP ${error.statusCode}.` };
  if (error instanceof WebAPIRequestError) return faultOfSilence('Slack', error.cause);
  if (!(error instanceof WebAPIPlatformError)) {
    // The client reports a 429 that has no Retry-After as a plain error.
    if (/retry header/i.test(messageOf(error))) return { kind: 'rate-limited', retryAfterMs: DEFAULT_RETRY_AFTER_MS };
    return { kind: 'unknown', cause: messageOf(error) };
  }

  const code = codeOf(error) ?? 'something that is not JSON';
  const cause = `Slack answered ${code}.`;
  if (code === 'ratelimited' || code === 'rate_limited') {
    const seconds = error.data.response_metadata?.retryAfter;
    return { kind: 'rate-limited', retryAfterMs: seconds ? seconds * 1000 : DEFAULT_RETRY_AFTER_MS };
  }
  if (code === 'missing_scope') {
    return {
      kind: 'not-sent',
      cause: `${cause} Add the scope ${(error.data as { needed?: string }).needed ?? 'that it needs'} to the app, and reinstall it.`,
    };
  }
  if (INSTALLATION.test(code)) return { kind: 'not-sent', cause: `${cause} Check slack.botToken.` };
  if (TRY_LATER.test(code)) return { kind: 'not-sent', cause };
  if (DESTINATION.test(code))
    return { kind: 'refused', cause: `${cause} Check that the room exists, and that the bot may post in it.` };
  if (TOO_LONG.test(code)) return { kind: 'too-long', cause };
  return { kind: BAD_CONTENT.test(code) ? 'bad-content' : 'unknown', cause };
}

/** A read that failed says nothing about what it looked for. */
export function faultOfRead(error: unknown): PostFault {
  const fault = faultOf(error);
  return fault.kind === 'rate-limited' || fault.kind === 'refused' ? fault : { kind: 'unknown', cause: fault.cause };
}

export const TOO_LATE: PostFault = { kind: 'not-sent', cause: 'Its deadline passed before it could start.' };
