import { useState } from "preact/hooks";
import { IconButton } from "./button";

const KEY = "memwarden.theme";
const page = document.documentElement;

/** Without a stored choice the style sheet follows the system. */
export function restoreTheme(): void {
  try {
    page.dataset.theme = localStorage.getItem(KEY) ?? "";
  } catch {
    // Storage is blocked.
  }
}

function isDark(): boolean {
  return page.dataset.theme ? page.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

export function ThemeButton() {
  const [dark, setDark] = useState(isDark);
  const toggle = () => {
    page.dataset.theme = isDark() ? "light" : "dark";
    setDark(isDark());
    try {
      localStorage.setItem(KEY, page.dataset.theme);
    } catch {
      // The choice then lasts until the page is closed.
    }
  };
  return (
    <IconButton icon={dark ? "sun" : "moon"} label={`Use the ${dark ? "light" : "dark"} theme`} onClick={toggle} />
  );
}
