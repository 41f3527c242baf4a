import { fileOnWire } from '../wire-shapes.ts';
import { type Methods, Refusal, tier } from './method.ts';

export const fileMethods: Methods = {
  'files.info': {
    scope: 'files:read',
    limits: tier(4),
    run(args, { workspace }) {
      const file = workspace.files.get(args.file ?? '');
      if (!file) throw new Refusal('file_not_found');
      return { file: fileOnWire(workspace, file) };
    },
  },
};
