import { useEffect, useState } from "preact/hooks";
import type { Notice, Session } from "../session";
import { Button, IconButton } from "./button";
import { Icon } from "./icon";

const SHOWN_FOR_MS = 10_000;

export function NoticeBar({ session }: { session: Session }) {
  const { notice } = session;
  useEffect(() => {
    if (!notice || notice.problem) return;
    const timer = setTimeout(() => session.tell(), SHOWN_FOR_MS);
    return () => clearTimeout(timer);
  }, [session, notice]);
  return (
    <div class="notices" role="status">
      {!session.saved && <StorageWarning />}
      {notice && <Message {...notice} onDismiss={() => session.tell()} />}
    </div>
  );
}

/** It is about a state, not an event, so no other notice takes its place. */
function StorageWarning() {
  const [dismissed, setDismissed] = useState(false);
  const text = "This browser won't store your work. Download it before you leave.";
  return dismissed ? null : <Message text={text} problem onDismiss={() => setDismissed(true)} />;
}

function Message({ text, problem, action, onDismiss }: Notice & { onDismiss(): void }) {
  return (
    <div class="notice" role={problem ? "alert" : undefined}>
      <Icon name={problem ? "error" : "ok"} />
      <p>{text}</p>
      {action && (
        <Button look="small" onClick={action.run}>
          {action.label}
        </Button>
      )}
      <IconButton icon="close" label="Dismiss" onClick={onDismiss} />
    </div>
  );
}
