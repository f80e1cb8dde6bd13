import autoscaled from "../../examples/autoscaled.yaml";
import healthCheck from "../../examples/health-check.yaml";
import highlyAvailable from "../../examples/highly-available.yaml";
import minimal from "../../examples/minimal.yaml";
import monitored from "../../examples/monitored.yaml";
import restricted from "../../examples/restricted.yaml";
import tls from "../../examples/tls.yaml";

export interface Preset {
  name: string;
  summary: string;
  text: string;
}

export const FIRST_TEXT = minimal;

export const PRESETS: Preset[] = [
  { name: "Minimal", summary: "The least that makes a cache", text: minimal },
  { name: "Highly available", summary: "Survives a lost node or a drain", text: highlyAvailable },
  { name: "TLS", summary: "Encrypts traffic from clients", text: tls },
  { name: "Monitored", summary: "Exports metrics to Prometheus", text: monitored },
  { name: "Autoscaled", summary: "Adds pods as the load grows", text: autoscaled },
  { name: "Restricted", summary: "Meets the restricted Pod Security Standard", text: restricted },
  { name: "Health check", summary: "Replaces pods on unhealthy nodes", text: healthCheck },
];

export function isPreset(text: string): boolean {
  return PRESETS.some((preset) => preset.text === text);
}
