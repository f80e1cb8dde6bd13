import { useRef } from "preact/hooks";
import { Button } from "./button";

export function FileButton({ look, onFile, children }: { look?: string; onFile(file: File): void; children: string }) {
  const input = useRef<HTMLInputElement>(null);
  const chosen = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    const file = currentTarget.files?.[0];
    if (file) onFile(file);
    // Otherwise choosing the same file again would be no change.
    currentTarget.value = "";
  };
  return (
    <>
      <Button look={look} icon="open" onClick={() => input.current?.click()}>
        {children}
      </Button>
      <input ref={input} type="file" accept=".yaml,.yml,.json" hidden onChange={chosen} />
    </>
  );
}
