import { messageOf, OnedoorError } from '@onedoor/contracts';
import { AISDKError, APICallError } from 'ai';

const OVERFLOW =
  /prompt (is )?too long|context.{0,20}(length|window|size)|input.{0,20}too long|token count.{0,40}exceeds|too many tokens|request.too.large/i;

export class ContextOverflow extends OnedoorError {
  constructor() {
    super(
      'model.context_overflow',
      'This is too long for the model, even with the conversation summarised. Send less at once, or say "reset".',
    );
  }
}

/** The provider will not take the request as it is, which may be for a file in it. */
export class BadRequest extends OnedoorError {}

export type ModelFault = { final: Error } | { passing: string; retryAfterMs?: number };

/** Whether the same request could succeed later. */
export function classify(error: unknown): ModelFault {
  // An error in mid-stream arrives as the provider's own JSON.
  const message =
    error instanceof Error
      ? messageOf(error)
      : String((error as { message?: string })?.message ?? JSON.stringify(error));
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode ?? 0;
  if (status === 401 || status === 403 || (status === 400 && /api.key/i.test(message))) {
    // Not the provider's words, which quote part of the key.
    return {
      final: new OnedoorError(
        'model.key_refused',
        `The model's provider refused the API key (HTTP ${status}). The agent's owner can check model.apiKey.`,
      ),
    };
  }
  if (status === 413 || (status !== 429 && OVERFLOW.test(message))) return { final: new ContextOverflow() };
  const refused = call
    ? status >= 400 && status < 500 && (!call.isRetryable || /insufficient_quota/.test(call.responseBody ?? ''))
    : isOurMistake(error);
  if (refused) {
    const Refusal = [0, 400, 415, 422].includes(status) ? BadRequest : OnedoorError;
    return {
      final: new Refusal(
        'model.refused',
        `The model's provider refused the request${status ? ` (HTTP ${status})` : ''}: ${message}`,
      ),
    };
  }
  const seconds = Number.parseFloat(call?.responseHeaders?.['retry-after'] ?? '');
  return { passing: message, retryAfterMs: seconds >= 0 ? seconds * 1000 : undefined };
}

function isOurMistake(error: unknown): boolean {
  return AISDKError.isInstance(error) && /Unsupported|InvalidPrompt|InvalidArgument/.test(error.name);
}
