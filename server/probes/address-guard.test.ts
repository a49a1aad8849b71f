import { expect, test } from 'vitest';
import { belongsToApiServerHost } from './address-guard';

test.each([
  ...['127.0.0.1', '127.9.9.9', '127.1', '2130706433', '0x7f.0.0.1', '0177.0.0.1', '0.0.0.0', '0', ''],
  ...['::1', '[::1]', '0:0:0:0:0:0:0:1', '::', '::ffff:127.0.0.1', '[::ffff:7f00:1]', 'fe80::1', 'FE80::1%eth0'],
  ...['localhost', 'LocalHost.', 'a.localhost', 'localhost.localdomain', 'ip6-localhost'],
  ...['169.254.169.254', '::ffff:169.254.169.254', 'fd00:ec2::254', '100.100.100.200', 'metadata.google.internal.'],
])('"%s" belongs to the host', (host) => expect(belongsToApiServerHost(host)).toBe(true));

test.each([
  ...['10.0.0.1', '128.0.0.1', '169.255.0.1', '100.100.100.201', '::ffff:10.0.0.1', 'fd00::1', '[2001:db8::1]'],
  ...['webhook.default.svc', 'localhost.example.com', 'notlocalhost', '127.0.0.1.example.com', 'metadata.default.svc'],
])('%s does not', (host) => expect(belongsToApiServerHost(host)).toBe(false));
