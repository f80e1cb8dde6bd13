/** The core's sentences mark code with backticks. Odd parts of the result are code. */
export function splitCode(text: string): string[] {
  return text.split(/`([^`]+)`/);
}

export function Prose({ text }: { text: string }) {
  return splitCode(text).map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part));
}
