import { chatMethods } from './chat.ts';
import { conversationMethods } from './conversations.ts';
import { editingMethods } from './editing.ts';
import { fileMethods } from './files.ts';
import { historyMethods } from './history.ts';
import type { Method } from './method.ts';
import { provisioningMethods } from './provisioning.ts';
import { streamingMethods } from './streaming.ts';
import { uploadingMethods } from './uploading.ts';
import { userMethods } from './users.ts';

const families = [
  chatMethods,
  conversationMethods,
  editingMethods,
  streamingMethods,
  uploadingMethods,
  fileMethods,
  historyMethods,
  provisioningMethods,
  userMethods,
];

export const METHODS: ReadonlyMap<string, Method> = new Map(families.flatMap((family) => Object.entries(family)));
