import { compile } from "json-schema-to-typescript";

/** TypeScript declarations of the kinds, the settings and the rule ids, from the core's own schemas. */
export async function declarations(core) {
  const { kinds, settings } = JSON.parse(core.schemas());
  const schemas = { ...kinds, Settings: settings, RuleId: { enum: JSON.parse(core.rules()).map((rule) => rule.id) } };
  const options = { bannerComment: "", additionalProperties: false, ignoreMinAndMaxItems: true };
  const types = Object.entries(schemas).map(([title, schema]) => compile({ ...schema, title }, title, options));
  return `// Generated from the schemas of memwarden-core.\n\n${(await Promise.all(types)).join("\n")}`;
}
