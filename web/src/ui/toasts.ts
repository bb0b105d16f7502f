import { create } from "zustand";

export interface Toast {
  text: string;
  problem?: boolean;
  /** It takes the place of the last one with this topic. */
  topic?: string;
  action?: { label: string; run(): unknown };
}

export const useToasts = create<{ toasts: Toast[]; spoken: string }>(() => ({ toasts: [], spoken: "" }));

const mostShown = 3;

export function dismissToast(gone: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((one) => one !== gone) }));
}

/** For a problem that has been overtaken. */
export function dismissText(gone: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter(({ text }) => text !== gone) }));
}

function show(added: Toast): void {
  useToasts.setState(({ toasts }) => ({
    toasts: [
      ...toasts.filter((one) => one.text !== added.text && (!one.topic || one.topic !== added.topic)),
      added,
    ].slice(-mostShown),
  }));
}

/** Says what was done, where the page does not show it. Of two that offer the same action, only the later stays. */
export const toast = (text: string, action?: Toast["action"]): void => show({ text, action, topic: action?.label });

/** For what comes in a row, such as undoing, where only the latest is of interest. */
export const toastLatest = (topic: string, text: string): void => show({ text, topic });

export const toastProblem = (text: string): void => show({ text, problem: true });

/** Tells a screen reader what the eye can see. */
export const announce = (spoken: string): void => useToasts.setState({ spoken });
