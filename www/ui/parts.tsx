import { Building2, type LucideIcon, Menu } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface IconButtonProps {
  readonly icon: LucideIcon;
  readonly label: string;
  readonly class?: string;
  readonly popovertarget?: string;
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
  return (
    <header class="top-bar">
      <IconButton icon={Menu} label="Menu" class="opens-sidebar" popovertarget="sidebar" />
      <h1 dir="auto">{title}</h1>
      {children}
      <IconButton
        icon={Building2}
        label="Demo office"
        class="opens-office"
        popovertarget="office"
      />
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
