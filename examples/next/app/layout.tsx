import type { Metadata, Viewport } from "next";
import type { ReactNode } from "react";

export const metadata: Metadata = { title: "Askance with Next.js" };
export const viewport: Viewport = { colorScheme: "light dark" };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body style={{ maxWidth: "36rem", margin: "2rem auto", fontFamily: "system-ui" }}>
        {children}
      </body>
    </html>
  );
}
