import type { ComponentChildren } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { messageOf } from "../core";
import { Button } from "./button";
import { Empty } from "./empty";

/** Keeps a fault in one pane from freezing the others, from which the text can still be saved. */
export function Guard({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary((cause) => reportError(cause));
  if (!error) return children;
  return (
    <Empty title="This part of the editor failed">
      <p role="alert">{messageOf(error)}</p>
      <Button onClick={retry}>Try again</Button>
    </Empty>
  );
}
