import { QueryClient } from '@tanstack/react-query';

export const API = '/api/v1';

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const canHeal = (error: Error): boolean => !(error instanceof ApiError) || error.status === 0 || error.status >= 500;

export const queryClient = new QueryClient({
  defaultOptions: {
    // Onedoor may be on this machine, so being offline is no reason to wait.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 2 && canHeal(error) },
    mutations: { networkMode: 'always' },
  },
});

export async function request<Answer = void>(
  method: string,
  path: string,
  body?: object,
  headers?: Record<string, string>,
): Promise<Answer> {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(API + path, {
    method,
    headers: { 'x-onedoor-console': '1', ...(isJson && { 'content-type': 'application/json' }), ...headers },
    body: isJson ? JSON.stringify(body) : (body as Blob | undefined),
  }).catch(() => Promise.reject(new ApiError(0, 'Onedoor cannot be reached. Check that it runs, and try again.')));
  const answer = await response.json().catch(() => undefined);
  if (response.ok) return answer;
  if (response.status === 401 && path !== '/login') void queryClient.invalidateQueries({ queryKey: ['/login'] });
  throw new ApiError(response.status, answer?.detail ?? `Onedoor answered ${response.status}. Try again.`);
}

export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length === 0 ? path : `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(given)}`;
}
