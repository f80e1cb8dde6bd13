import type { ButtonHTMLAttributes } from "preact";
import { Icon, type IconName } from "./icon";

interface Props extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon?: IconName;
  /** Any of `primary`, `quiet`, `small`, and `collapsing`, which leaves only the icon on narrow screens. */
  look?: string;
}

export function Button({ icon, look = "", children, ...rest }: Props) {
  return (
    <button type="button" class={`button ${look}`} {...rest}>
      {icon && <Icon name={icon} />}
      <span>{children}</span>
    </button>
  );
}

export function IconButton({ icon, label, ...rest }: Omit<Props, "look"> & { icon: IconName; label: string }) {
  return (
    <button type="button" class="button quiet square" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
