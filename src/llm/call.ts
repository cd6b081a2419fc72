import {
  APICallError,
  generateText,
  type LanguageModel,
  type LanguageModelUsage,
  NoObjectGeneratedError,
  Output,
} from 'ai';
import type { z } from 'zod';
import { messageOf } from '../domain/errors.js';
import type { ModelChoice } from './settings.js';

export interface Call<Reply> {
  choice: ModelChoice;
  system: string;
  prompt: string;
  schema: z.ZodType<Reply>;
  maxOutputTokens: number;
  signal: AbortSignal;
}

/** `denied` will not get better by asking again. */
export type Trouble = 'timeout' | 'busy' | 'overlong' | 'refusal' | 'malformed' | 'denied';

export type CallResult<Reply> = { usage?: LanguageModelUsage } & (
  | { reply: Reply }
  | { trouble: Trouble; detail: string; retryAfterSeconds?: number }
);

const OVERLONG = /context[ _](length|size|window)|too long|too many tokens|maximum context|request_too_large/i;
const REFUSAL = /^\W*(I['’]m sorry|sorry|I can(no|['’])t|I won['’]t|I am (unable|not able))/i;

// The SDK prints its warnings, and standard output belongs to the report.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

async function languageModel({ provider, model, url, key }: ModelChoice): Promise<LanguageModel> {
  const access = { baseURL: url, apiKey: key };
  if (provider === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(access)(model);
  if (provider === 'openai') return (await import('@ai-sdk/openai')).createOpenAI(access)(model);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({ name: provider, apiKey: key, baseURL: url ?? '', supportsStructuredOutputs: true })(
    model,
  );
}

/** One request, with no tools and no retry. It never throws. */
export async function call<Reply>({ choice, schema, signal, ...request }: Call<Reply>): Promise<CallResult<Reply>> {
  try {
    const result = await generateText({
      ...request,
      model: await languageModel(choice),
      output: Output.object({ schema }),
      providerOptions: { openai: { store: false } },
      abortSignal: signal,
      maxRetries: 0,
    });
    const { usage, finishReason, text } = result;
    return finishReason === 'stop'
      ? { reply: result.output, usage }
      : { ...salvage(text, finishReason, schema), usage };
  } catch (error) {
    if (signal.aborted) return { trouble: 'timeout', detail: 'it did not answer in time' };
    if (NoObjectGeneratedError.isInstance(error))
      return { ...salvage(error.text ?? '', error.finishReason, schema), usage: error.usage };
    return APICallError.isInstance(error) ? fromStatus(error) : { trouble: 'malformed', detail: messageOf(error) };
  }
}

/** Servers that ignore the schema often wrap good JSON in a code fence or a sentence. */
function salvage<Reply>(text: string, finishReason: string | undefined, schema: z.ZodType<Reply>): CallResult<Reply> {
  if (finishReason === 'content-filter' || REFUSAL.test(text)) return { trouble: 'refusal', detail: 'it refused' };
  if (finishReason === 'length') return { trouble: 'malformed', detail: 'its reply was cut off at the length limit' };
  try {
    const parsed = schema.safeParse(JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)));
    if (parsed.success) return { reply: parsed.data };
    const [issue] = parsed.error.issues;
    return {
      trouble: 'malformed',
      detail: `its reply had the wrong shape at ${issue?.path.join('.') || 'the top'} (${issue?.message})`,
    };
  } catch {
    return { trouble: 'malformed', detail: 'its reply was not JSON' };
  }
}

function fromStatus({
  statusCode,
  message,
  responseBody,
  responseHeaders,
  isRetryable,
}: APICallError): CallResult<never> {
  const detail = statusCode === undefined ? message : `it answered ${statusCode}: ${message}`;
  if (statusCode === 200) {
    const refused = responseBody?.includes('"refusal"');
    return refused
      ? { trouble: 'refusal', detail: 'it refused' }
      : { trouble: 'malformed', detail: "its answer was not in the provider's protocol" };
  }
  if (statusCode === 413 || (statusCode !== 429 && OVERLONG.test(`${message} ${responseBody}`)))
    return { trouble: 'overlong', detail };
  if (!isRetryable) return { trouble: 'denied', detail };
  const wait = Number(responseHeaders?.['retry-after']);
  return { trouble: 'busy', detail, retryAfterSeconds: wait >= 0 ? wait : undefined };
}
