const SPELLINGS: Record<string, string> = {
  api: "API",
  cidr: "CIDR",
  fs: "FS",
  gmsa: "GMSA",
  ip: "IP",
  linux: "Linux",
  sasl: "SASL",
  se: "SE",
  secret: "Secret",
  secrets: "Secrets",
  tls: "TLS",
};

/** `certificateSecretRef` becomes "Certificate Secret". */
export function labelOf(key: string): string {
  const words = key
    .replace(/Ref$/, "")
    .split(/(?<=[a-z])(?=[A-Z])/)
    .map((word) => SPELLINGS[word.toLowerCase()] ?? word.toLowerCase());
  const label = words
    .join(" ")
    .replace("SE Linux", "SELinux")
    .replace("app armor", "AppArmor")
    .replace("pre stop", "pre-stop");
  return label.charAt(0).toUpperCase() + label.slice(1);
}
