import { useRouter } from 'next/navigation';
import { condense } from '@/lib/explain/condense';
import { parseErrors } from '@/lib/explain/parse';
import { useHref } from '../ui/link';

export function holdsError(text: string): boolean {
  return parseErrors(text, Date.now()).clues.length > 0;
}

/** Opens the page that explains a text, of any length. */
export function useExplain(): (text: string) => void {
  const router = useRouter();
  const href = useHref();
  return (pasted) => {
    const { text, leftOut } = condense(pasted, Date.now());
    router.push(href('/explain', { text, leftOut: leftOut || undefined }));
  };
}
