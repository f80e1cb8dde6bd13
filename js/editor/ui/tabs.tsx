interface Props {
  names: string[];
  selected: string;
  /** The id of the panel that shows the selected tab. */
  panel: string;
  onSelect(name: string): void;
}

export function Tabs({ names, selected, panel, onSelect }: Props) {
  const move = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const at = names.indexOf(selected);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % names.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    onSelect(names.at(to) ?? selected);
    [...event.currentTarget.querySelectorAll("button")].at(to)?.focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label="Manifest and what it becomes" onKeyDown={move}>
      {names.map((name) => (
        <button
          type="button"
          key={name}
          role="tab"
          aria-selected={name === selected}
          aria-controls={panel}
          tabIndex={name === selected ? 0 : -1}
          onClick={() => onSelect(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
