import { BlockList, isIP } from 'node:net';

/** Ranges that mean a different machine to the API server than to us. IPv4 ranges cover their mapped forms. */
const HOST_RANGES: [address: string, prefix: number][] = [
  ['0.0.0.0', 8],
  ['127.0.0.0', 8],
  ['169.254.0.0', 16],
  // Unspecified, loopback and the IPv4-compatible forms.
  ['::', 96],
  ['fe80::', 10],
  // Metadata services outside link-local: Alibaba, Azure, Oracle, AWS and Google.
  ['100.100.100.200', 32],
  ['168.63.129.16', 32],
  ['192.0.0.192', 32],
  ['fd00:ec2::', 32],
  ['fd20:ce::254', 128],
];
const HOST_NAMES = /^(.+\.)?localhost$|^(localhost[46]?(\.localdomain[46]?)?|ip6-localhost|ip6-loopback)$/;
const METADATA_NAMES = ['metadata', 'metadata.google.internal', 'metadata.goog', 'instance-data'];

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

const hostRanges = new BlockList();
for (const [address, prefix] of HOST_RANGES) hostRanges.addSubnet(address, prefix, familyOf(address));

/** Whether dialling this host from here would reach something other than what the API server reaches. */
export function belongsToApiServerHost(host: string): boolean {
  const bare = host.replace(/^\[|\]$/g, '').replace(/%.*/, '');
  // Resolvers take 127.1 and 0x7f000001 for addresses, and so does the URL parser.
  const name = isIP(bare) ? bare : (URL.parse(`https://${bare}`)?.hostname ?? bare).replace(/\.$/, '');
  if (isIP(name)) return hostRanges.check(name, familyOf(name));
  return name === '' || HOST_NAMES.test(name) || METADATA_NAMES.includes(name);
}
