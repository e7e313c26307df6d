import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';

/** Linux lists each TCP socket with its owner here. A client on the second can reach 127.0.0.1 too. */
const SOCKET_TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];

const portOf = (address = ''): number => Number.parseInt(address.split(':')[1], 16);

/** Whether the other end of a loopback connection belongs to another account, root aside. Only Linux tells. */
export async function isFromAnotherAccount({ remotePort, localPort }: Socket): Promise<boolean> {
  const tables = await Promise.all(SOCKET_TABLES.map((path) => readFile(path, 'latin1').catch(() => '')));
  return tables
    .flatMap((table) => table.split('\n'))
    .some((row) => {
      const [, from, to, , , , , owner] = row.trim().split(/\s+/);
      return (
        portOf(from) === remotePort && portOf(to) === localPort && ![0, process.geteuid?.()].includes(Number(owner))
      );
    });
}
