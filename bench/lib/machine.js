import { cpus, loadavg } from "node:os";

const loadAtStart = loadavg()[0];

/** What the figures were taken on, and how busy it was. */
export const machine = () =>
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ` +
  `load average ${loadAtStart?.toFixed(1)} at the start and ${loadavg()[0]?.toFixed(1)} at the end`;
