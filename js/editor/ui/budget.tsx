import type { Budget, Finding } from "../core";

const MIB = 2 ** 20;

function size(bytes: number): string {
  return `${(bytes / MIB).toLocaleString("en", { maximumFractionDigits: 1 })} MiB`;
}

export function BudgetPicture({ budget, findings }: { budget: Budget; findings: Finding[] }) {
  const tone = findings.find(({ path }) => path === "spec.resources.limits.memory")?.severity ?? "";
  const { cache, minimumOverhead, recommendedOverhead, limit } = budget;
  const scale = Math.max(cache + recommendedOverhead, limit ?? 0) * 1.04;
  const share = (bytes: number) => `${(100 * Math.max(bytes, 0)) / scale}%`;
  const parts = [
    { look: "cache", name: "Cache", bytes: cache },
    { look: "overhead", name: "Overhead", bytes: minimumOverhead },
    { look: "margin", name: "Margin", bytes: recommendedOverhead - minimumOverhead },
  ];
  return (
    <figure class={`budget ${tone}`}>
      <figcaption>
        <h2>Memory per pod</h2>
        <span>{limit === null ? "No limit set" : `Limit ${size(limit)}`}</span>
      </figcaption>
      <div class="budget-bar" aria-hidden="true">
        {parts.map(({ look, bytes }) => (
          <div key={look} class={look} style={{ width: share(bytes) }} />
        ))}
        {limit !== null && <div class="beyond" style={{ left: share(limit) }} />}
      </div>
      <ul class="budget-legend">
        {parts.map(({ look, name, bytes }) => (
          <li key={look}>
            <i class={look} /> {name} <b>{size(bytes)}</b>
          </li>
        ))}
      </ul>
    </figure>
  );
}
