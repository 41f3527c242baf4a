export interface Health {
  ready: boolean;
  /** `leading`, `standby`, `up`, or `down` with the cause. */
  state: string;
}

/** What every service gives to whoever started it. */
export interface RunningService {
  health(): Health;
  /** While it leads: how long its oldest unread input has waited. */
  lagMs?(): Promise<number> | undefined;
  /** Finishes what is in hand, within a bound, then lets go of everything. */
  stop(): Promise<void>;
}
