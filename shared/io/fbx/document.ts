// An FBX file as objects with properties, joined by connections.
import { InputError } from '../../errors.js';
import { asText, childOf, childrenOf, type FbxRecord, type FbxValue, textOf } from './record.js';

export type Vector = [number, number, number];

/** Each entry is a name, three words about its type, and then its value. */
const VALUE_AT = 4;

/** The entries of a Properties70 block, over those of the file's template for that class of object. */
export class Properties {
  private readonly stated = new Map<string, FbxValue[]>();

  constructor(
    owner: FbxRecord | undefined,
    private readonly template?: Properties,
  ) {
    for (const { values } of childOf(owner, 'Properties70')?.children ?? []) {
      this.stated.set(asText(values[0]), values);
    }
  }

  /** Whether the object itself gives the property. */
  states(name: string): boolean {
    return this.stated.has(name);
  }

  number(name: string, fallback: number): number {
    return Number(this.values(name)?.[VALUE_AT] ?? fallback);
  }

  vector(name: string, fallback = 0): Vector {
    const values = this.values(name);
    return [0, 1, 2].map((axis) => Number(values?.[VALUE_AT + axis] ?? fallback)) as Vector;
  }

  text(name: string): string {
    return asText(this.values(name)?.[VALUE_AT]);
  }

  private values(name: string): FbxValue[] | undefined {
    return this.stated.get(name) ?? this.template?.values(name);
  }
}

/** One end of a connection. `property` names the property of the owner that it is attached to, if any. */
export interface Link {
  readonly object: FbxObject;
  readonly property: string;
}

export interface FbxObject {
  readonly id: string;
  /** Such as Model, Geometry or Deformer. */
  readonly type: string;
  /** Such as LimbNode, Mesh or Cluster. */
  readonly subtype: string;
  readonly name: string;
  readonly record: FbxRecord;
  readonly properties: Properties;
  /** What is connected to this object, and what it is connected to, in the file's order. */
  readonly members: Link[];
  readonly owners: Link[];
}

export interface FbxDocument {
  readonly root: FbxRecord;
  readonly objects: readonly FbxObject[];
  readonly settings: Properties;
  /** The program that wrote the file, as far as the file says. */
  readonly writer: string;
  /** 7400 for FBX 7.4. */
  readonly version: number;
  readonly ticksPerSecond: number;
}

export function readDocument(root: FbxRecord): FbxDocument {
  const records = childOf(root, 'Objects')?.children;
  const connections = childOf(root, 'Connections')?.children;
  if (!records || !connections) {
    throw new InputError('It has no FBX objects or connections, so it may be cut short. Copy or export it again.');
  }
  const templates = new Map(
    childrenOf(childOf(root, 'Definitions'), 'ObjectType').map((type) => [
      asText(type.values[0]),
      new Properties(childOf(type, 'PropertyTemplate')),
    ]),
  );
  const objects = new Map<string, FbxObject>();
  for (const record of records) {
    const [id, label, subtype] = [0, 1, 2].map((at) => asText(record.values[at]));
    const properties = new Properties(record, templates.get(record.name));
    const name = nameOf(label);
    objects.set(id, { id, type: record.name, subtype, name, record, properties, members: [], owners: [] });
  }
  for (const { values } of connections) {
    const [kind, from, to, property] = [0, 1, 2, 3].map((at) => asText(values[at]));
    const [member, owner] = [objects.get(from), objects.get(to)];
    if (!member || !owner || (kind !== 'OO' && kind !== 'OP')) continue;
    owner.members.push({ object: member, property });
    member.owners.push({ object: owner, property });
  }

  const header = childOf(root, 'FBXHeaderExtension');
  const application = new Properties(childOf(header, 'SceneInfo')).text('Original|ApplicationName');
  // Since FBX 2019.5 a file can opt into a finer clock; 127 stands for the old one.
  const clock =
    Number(textOf(header, 'FBXHeaderVersion')) >= 1004 ? textOf(childOf(header, 'OtherFlags'), 'TCDefinition') : '';
  return {
    root,
    objects: [...objects.values()],
    settings: new Properties(childOf(root, 'GlobalSettings')),
    writer: `${textOf(header, 'Creator')} ${application}`,
    version: Number(textOf(header, 'FBXVersion')),
    ticksPerSecond: clock === '' || clock === '127' ? 46_186_158_000 : 141_120_000,
  };
}

/** Binary files put the class after the name, and ASCII files before it. */
function nameOf(label: string): string {
  const end = label.indexOf('\0\x01');
  return end >= 0 ? label.slice(0, end) : label.replace(/^\w*::/, '');
}

/** The distinct objects of one type at the far ends of some links. */
export function linked(links: readonly Link[], type: string, subtype?: string): FbxObject[] {
  const found = links.filter(({ object }) => object.type === type && (!subtype || object.subtype === subtype));
  return [...new Set(found.map(({ object }) => object))];
}
