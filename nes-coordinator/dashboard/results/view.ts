import type { Column, Row } from "@kit/types";

/** One way to show the latest rows of a query. */
export interface View {
  draw(rows: Row[]): void;
  close?(): void;
}

export interface ViewKind {
  title: string;
  suits(columns: Column[], rows: Row[]): boolean;
  /** `element` is in the document. */
  open(element: HTMLElement, columns: Column[]): View;
}

export function isNumber({ type }: Column): boolean {
  return /^(U?INT|FLOAT)\d+$/.test(type);
}
