'use client';
import { CircleCheck, CircleMinus, OctagonX, SearchX, TriangleAlert } from 'lucide-react';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { count, list } from '@/lib/text';
import type { CertificateRow, CertificatesView } from '@/lib/wire/health';
import { matcher } from '../data/search';
import { useView } from '../data/use-view';
import { Tab } from '../shell/tab';
import { toMs } from '../time/format';
import { useTime } from '../time/use-time';
import type { Look } from '../ui/badge';
import { Segmented } from '../ui/button';
import { Headline } from '../ui/headline';
import { Link } from '../ui/link';
import { PagedTable } from '../ui/paged-table';
import { SearchBox, useSearch } from '../ui/search-box';
import { Card } from '../ui/section';
import { Empty, Loaded } from '../ui/states';
import { CurrentBadge } from '../ui/status';
import type { Column } from '../ui/table';
import { TimeLeft } from './time-left';

const PAGE_ROWS = 100;
const ROLES = [
  { value: 'all', label: 'All' },
  { value: 'served', label: 'Served' },
  { value: 'bundle', label: 'In bundles' },
] as const;

const STATE: Record<CertificateRow['state'], Look & { fill: string }> = {
  expired: { tone: 'bad', icon: OctagonX, label: 'Expired', fill: 'bg-bad-fill' },
  'not-yet-valid': { tone: 'bad', icon: OctagonX, label: 'Not yet valid', fill: 'bg-bad-fill' },
  rejected: { tone: 'bad', icon: OctagonX, label: 'Rejected', fill: 'bg-bad-fill' },
  expiring: { tone: 'warn', icon: TriangleAlert, label: 'Expiring', fill: 'bg-warn-fill' },
  valid: { tone: 'ok', icon: CircleCheck, label: 'Valid', fill: 'bg-ok-fill' },
  unused: { tone: 'unknown', icon: CircleMinus, label: 'Unused', fill: 'bg-unknown-fill' },
};

function Lifetime({ row: { notBefore, notAfter, state }, at }: { row: CertificateRow; at: string }): ReactNode {
  const format = useTime();
  const left = (toMs(notAfter) - toMs(at)) / Math.max(1, toMs(notAfter) - toMs(notBefore));
  return (
    <>
      {state === 'unused' && left < 0 ? 'Expired' : <TimeLeft expires={notAfter} at={at} />}
      <div className="my-1 h-1 overflow-clip rounded-full bg-line">
        <div className={`h-full ${STATE[state].fill}`} style={{ width: `${Math.min(1, Math.max(0, left)) * 100}%` }} />
      </div>
      <div title={`${format.full(notBefore)} to ${format.full(notAfter)}`} className="text-muted text-xs">
        {format.date(notBefore)} to {format.date(notAfter)}
      </div>
    </>
  );
}

function columns(at: string): Column<CertificateRow>[] {
  return [
    { header: 'State', className: 'w-32', cell: ({ state }) => <CurrentBadge look={STATE[state]} /> },
    {
      header: 'Backend',
      cell: ({ backend, backendName, namespace }) => (
        <>
          <Link to="/backend" query={{ id: backend }} className="link font-medium">
            {backendName}
          </Link>
          <div className="text-muted text-xs">{namespace}</div>
        </>
      ),
    },
    {
      header: 'Certificate',
      className: 'w-[28%]',
      cell: ({ subject, issuer, names, fingerprint }) => (
        <>
          <div title={`SHA-256 ${fingerprint}`}>{subject || 'No subject'}</div>
          <div className="text-muted text-xs">{issuer === subject ? 'Self-issued' : `Issued by ${issuer}`}</div>
          {names.length > 0 && (
            <div title={names.join('\n')} className="text-muted text-xs">
              For {list(names, 2)}
            </div>
          )}
        </>
      ),
    },
    {
      header: 'Where',
      cell: ({ role, holders }) => (
        <>
          {role === 'served'
            ? `Served by ${count(holders.length, 'endpoint')}`
            : `In the bundle of ${count(holders.length, 'target')}`}
          <div title={holders.join('\n')} className="truncate text-muted text-xs">
            {list(holders, 1)}
          </div>
        </>
      ),
    },
    { header: 'Time left', className: 'w-52', cell: (row) => <Lifetime row={row} at={at} /> },
  ];
}

function Certificates({ meta, certificates }: CertificatesView): ReactNode {
  const [text] = useSearch();
  const [role, setRole] = useQueryState(
    'role',
    parseAsStringLiteral(ROLES.map(({ value }) => value)).withDefault('all'),
  );
  const matches = matcher(text);
  const rows = certificates.filter(
    (row) =>
      (role === 'all' || row.role === role) &&
      matches(row.backend, row.state, row.subject, row.issuer, row.fingerprint, ...row.names, ...row.holders),
  );
  return (
    <>
      <search className="flex flex-wrap gap-2">
        <SearchBox label="Search names, issuers and fingerprints" />
        <Segmented label="Role" value={role} options={ROLES} onChange={setRole} />
      </search>
      <Card>
        {rows.length > 0 ? (
          <PagedTable
            step={PAGE_ROWS}
            label="Certificates"
            columns={columns(meta.at)}
            rows={rows}
            rowKey={(row) => `${row.backend} ${row.role} ${row.fingerprint}`}
          />
        ) : (
          <Empty icon={SearchX} title={certificates.length > 0 ? 'No certificate matches' : 'No certificates seen'} />
        )}
      </Card>
    </>
  );
}

export function CertificatesPage(): ReactNode {
  const view = useView('certificates', {});
  return (
    <>
      <Tab title="Certificates" />
      <Loaded view={view}>
        {(reply) => (
          <>
            <Headline {...reply.headline}>
              What pods serve and what bundles trust: those at fault first, then by time left
            </Headline>
            <Certificates {...reply} />
          </>
        )}
      </Loaded>
    </>
  );
}
