"use client";

import { useEffect } from "react";
import { probe } from "../../probe.js";

export function InBrowser({ children }) {
  useEffect(() => {
    window.probe = probe;
  }, []);
  return <output>{children}</output>;
}
