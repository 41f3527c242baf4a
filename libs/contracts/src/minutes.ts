/** The runs that finished in one minute. Its key is that minute since 1970. */
export interface MinuteRow {
  completed: number;
  failed: number;
  cancelled: number;
  tokens: number;
  cost: number;
  /** Completed runs, counted by the band of their duration. */
  durations: Record<number, number>;
}

/** A band is a fifth wider than the one before, so a percentile is off by a tenth at most. */
const BAND_GROWTH = 1.2;

export const bandOfDuration = (durationMs: number): number =>
  Math.round(Math.log(Math.max(1, durationMs)) / Math.log(BAND_GROWTH));
export const durationMsOfBand = (band: number): number => Math.round(BAND_GROWTH ** band);
export const minuteOf = (timeMs: number): number => Math.floor(timeMs / 60_000);
