import type { Config } from '@onedoor/config';
import type { Log } from '@onedoor/log';

/** One line of the doctor's report. A `fault` names its fix. */
export interface Finding {
  subject: string;
  verdict: 'ok' | 'note' | 'fault';
  text: string;
}

/** What `init` and `doctor` need to know of a platform. Its name is also its section's key in the config. */
export interface PlatformSetup {
  /** Its section of a new config. `url` is where the platform can reach us, if anywhere. */
  section(url: string | undefined): Record<string, string>;
  /** Files beside the config that must stay out of version control. */
  secretFiles?: string[];
  /** What a person does on the platform, once the config is written. */
  instructions(config: Config): string;
  /** The variables that its section reads, each with the words that ask for it. */
  variables(url: string | undefined): Record<string, string>;
  /** Gives nothing if the config has no section for it. `log` is there if NATS could be reached. */
  check(config: Config, log: Log | undefined): Promise<Finding[]>;
}
