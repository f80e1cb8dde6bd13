import { type Path, startsWith } from "../json";
import { describedAt, fieldsOf, type Schema, schemaAt } from "../schema";

export interface Entry {
  path: Path;
  schema: Schema;
  label?: string;
  required?: boolean;
}

export interface Section {
  title: string;
  entries: Entry[];
}

/** Section titles, each with its fields' paths and, where the field's name would be unclear, a label. */
type Outline = Record<string, (string | [path: string, label: string])[]>;

const IDENTITY = ["metadata.name", "metadata.namespace"];
const METADATA: Outline[string] = [
  ["metadata.labels", "Resource labels"],
  ["metadata.annotations", "Resource annotations"],
];

// Only the grouping is written here. Fields that it leaves out appear under "Other".
const OUTLINES: Record<string, Outline> = {
  Memcached: {
    Basics: [...IDENTITY, "spec.replicas", "spec.image"],
    Capacity: [
      ["spec.memcached.maxMemoryMB", "Cache size (maxMemoryMB)"],
      ["spec.resources.limits.memory", "Memory limit"],
      ["spec.resources.requests.memory", "Memory request"],
      ["spec.resources.requests.cpu", "CPU request"],
      ["spec.resources.limits.cpu", "CPU limit"],
      ["spec.resources", "Other resources"],
    ],
    Availability: [
      ["spec.highAvailability.antiAffinityPreset", "Anti-affinity"],
      "spec.highAvailability.podDisruptionBudget",
      "spec.highAvailability.gracefulShutdown",
      "spec.highAvailability.topologySpreadConstraints",
    ],
    Scaling: ["spec.autoscaling"],
    Security: [
      "spec.security.tls",
      "spec.security.sasl",
      "spec.security.networkPolicy",
      "spec.security.podSecurityContext",
      "spec.security.containerSecurityContext",
      "spec.imagePullSecrets",
    ],
    Observability: ["spec.monitoring", "spec.memcached.verbosity"],
    Tuning: [
      "spec.memcached.maxConnections",
      "spec.memcached.threads",
      "spec.memcached.maxItemSize",
      ["spec.memcached.extraArgs", "Extra arguments"],
    ],
    Scheduling: ["spec.nodeSelector", "spec.tolerations", "spec.nodeAffinity", "spec.priorityClassName"],
    Metadata: [
      ...METADATA,
      "spec.podLabels",
      "spec.podAnnotations",
      ["spec.service.annotations", "Service annotations"],
    ],
  },
  MemcachedHealthCheck: {
    Basics: IDENTITY,
    Target: ["spec.memcachedName", "spec.selector"],
    Detection: [
      ["spec.unhealthyConditions", "Unhealthy node conditions"],
      "spec.unhealthyPodConditions",
      "spec.podStartupTimeout",
    ],
    Safety: ["spec.maxUnhealthy"],
    Metadata: METADATA,
  },
};

function parseField(field: Outline[string][number]): { path: string[]; label?: string } {
  const [dotted, label] = typeof field === "string" ? [field] : field;
  return { path: dotted.split("."), label };
}

/** The schema lists no keys for a map such as `limits`. The usual ones are those that the form has a field for. */
export function keysOfMap(name: string): string[] {
  const fields = Object.values(OUTLINES).flatMap((outline) => Object.values(outline).flat());
  return fields.map(parseField).flatMap(({ path }) => (path.at(-2) === name ? path.slice(-1) : []));
}

export function layoutOf(kind: string, root: Schema): Section[] {
  const sections = Object.entries(OUTLINES[kind] ?? {}).map(([title, fields]): Section => {
    const entries = fields.map((field): Entry => {
      const { path, label } = parseField(field);
      const schema = describedAt(root, path);
      if (!schema) throw new Error(`${kind} has no field ${path.join(".")}`);
      const required = schemaAt(root, path.slice(0, -1))?.required?.includes(String(path.at(-1)));
      return { path, schema, label, required };
    });
    return { title, entries };
  });
  const placed = sections.flatMap((section) => section.entries.map((entry) => entry.path));
  const entries = leftOver(["spec"], schemaAt(root, ["spec"]) ?? {}, placed);
  return entries.length > 0 ? [...sections, { title: "Other", entries }] : sections;
}

function leftOver(path: Path, schema: Schema, placed: Path[]): Entry[] {
  const within = placed.filter((other) => startsWith(other, path));
  if (within.length === 0) return [{ path, schema }];
  if (within.some((other) => other.length === path.length)) return [];
  return fieldsOf(schema).flatMap(([key, child]) => leftOver([...path, key], child, within));
}
