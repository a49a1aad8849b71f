import { MANUAL } from '@/lib/manual';
import { plain } from '@/server/printable';
import { UserError } from '@/server/user-error';
import { EXIT } from './output';

export function docs(code: string | undefined): number {
  const entry = MANUAL.find((each) => each.code === code);
  if (code !== undefined && !entry)
    throw new UserError(`There is no finding ${plain(code)}. "hookline docs" lists them.`);
  console.log(entry ? [entry.code, ...entry.paragraphs].join('\n\n') : MANUAL.map((each) => each.code).join('\n'));
  return EXIT.ok;
}
