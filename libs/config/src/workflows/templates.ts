import type { Values } from '@onedoor/contracts';
import { Liquid } from 'liquidjs';

const RENDER_LIMIT_MS = 1000;
const RENDER_LIMIT_CHARACTERS = 8_000_000;
/** They read files, or write a value without escaping it. */
const UNSAFE_TAGS = ['include', 'render', 'layout', 'block', 'echo', 'cycle', 'liquid'];
const URL_OR_MARKUP =
  /(https?:\/\/[\w\-.~:/?#@!$&'+,;=%]+)|[\\`*[\]<>~|]|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[#+=-]|&(?=#?\w{1,32};)/gmu;

export function escapeMarkdown(text: string): string {
  return text.replace(URL_OR_MARKUP, (found, url?: string) => url ?? `\\${found}`);
}

function textOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
}

type Escape = (text: string) => string;

let engine: Liquid | undefined;

/** Made on first use, since that loads the locale's data. */
function liquid(): Liquid {
  if (engine) return engine;
  engine = new Liquid({
    strictFilters: true,
    templates: {},
    renderLimit: RENDER_LIMIT_MS,
    memoryLimit: RENDER_LIMIT_CHARACTERS,
    timezoneOffset: 0,
    outputEscape(this: { context: { globals: object } }, value: unknown) {
      return (this.context.globals as { [ESCAPE]: Escape })[ESCAPE](textOf(value));
    },
  } as ConstructorParameters<typeof Liquid>[0]);
  for (const tag of UNSAFE_TAGS) delete engine.tags[tag];
  return engine;
}

/** A symbol, so that no template can name it. */
const ESCAPE = Symbol('escape');

/** Values are written out once, and what they hold is never read as Liquid. */
export function render(template: string, scope: Values, escapeValue: Escape = (text) => text): string {
  return liquid().parseAndRenderSync(template, { ...scope }, { globals: { [ESCAPE]: escapeValue } });
}

export function templateOfCondition(condition: string): string {
  return `{% if ${condition} %}yes{% endif %}`;
}

export function holds(condition: string, scope: Values): boolean {
  return render(templateOfCondition(condition), scope) === 'yes';
}

/** The path of each value that a template reads. Throws if it is not Liquid. */
export function referencesOf(template: string): unknown[][] {
  return liquid().globalVariableSegmentsSync(template, { partials: false });
}
