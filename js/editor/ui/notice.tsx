import { useEffect } from "preact/hooks";
import type { Session } from "../session";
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
      {notice && (
        <div class="notice" role={notice.problem ? "alert" : undefined}>
          <Icon name={notice.problem ? "error" : "ok"} />
          <p>{notice.text}</p>
          {notice.action && (
            <Button look="small" onClick={notice.action.run}>
              {notice.action.label}
            </Button>
          )}
          <IconButton icon="close" label="Dismiss" onClick={() => session.tell()} />
        </div>
      )}
    </div>
  );
}
