import { Building2, type LucideIcon, Menu } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { useSession, WaitingContext } from "./session.js";

interface IconButtonProps {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly class?: string;
  readonly popovertarget?: string;
  readonly disabled?: boolean;
  onClick?(): void;
}

export function IconButton({ icon: Icon, label, class: kind = "", ...rest }: IconButtonProps) {
  return (
    <button type="button" class={`icon ${kind}`} aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

/** The bar over each view. On a narrow screen it opens the two side panels. */
export function TopBar({ title, children }: { title: string; children?: ComponentChildren }) {
  const { settings } = useSession();
  const waiting = useContext(WaitingContext);
  return (
    <header class="top-bar">
      <button
        type="button"
        class="icon opens-sidebar"
        aria-label="Menu"
        title={waiting ? `${waiting} waiting` : "Menu"}
        popovertarget="sidebar"
      >
        <Menu />
        {waiting > 0 && <b class="count" aria-hidden="true" data-count={waiting} />}
      </button>
      <h1 dir="auto">{title}</h1>
      {children}
      {settings.provider !== "server" && (
        <IconButton
          icon={Building2}
          label="Demo office"
          class="opens-office"
          popovertarget="office"
        />
      )}
    </header>
  );
}

interface DialogProps {
  readonly title: string;
  readonly children: ComponentChildren;
  onClose(): void;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, children, onClose }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it gives the focus back to what opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
