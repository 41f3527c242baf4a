import type { Config } from '@onedoor/config';
import type { Platforms } from '@onedoor/contracts';
import type { Door, Foundation } from '@onedoor/log';
import type { Installations } from '@onedoor/slack';
import type { FastifyInstance } from 'fastify';

/** What the services of one process share. */
export interface Setting extends Foundation {
  app: FastifyInstance;
  /** One for the process, so that its routes close together. */
  door: Door;
  platforms: Platforms;
  installations: Installations;
  config(): Config;
  url(): string;
}
