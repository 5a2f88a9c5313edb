import { z } from 'zod';
import { asFolder } from '../../model/path.js';
import { isSafePath } from './store-client.js';

export const folderSchema = z
  .string()
  .max(1024)
  .refine(isSafePath, 'expected a folder as the log shows it, such as /pub/')
  .transform(asFolder);
