import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StandardSQL, SQLDialect } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Position } from "@kit/types";

const DIALECT = SQLDialect.define({
  ...StandardSQL.spec,
  keywords:
    "after all and as asof between by case cast create define describe distinct drop else end " +
    "explain false for from full group having in inner insert into is join left like limit " +
    "logical match_recognize measures model not null on or order outer over partition pattern " +
    "physical right select session set show sink size sliding source table then threshold true " +
    "tumbling type union values when where window with within worker",
});

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--violet)" },
  { tag: tags.typeName, color: "var(--cyan)" },
  { tag: tags.string, color: "var(--green)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--amber)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

const THEME = EditorView.theme(
  {
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
    ".cm-content": { minHeight: "168px", padding: "10px 0" },
    ".cm-gutters": { background: "transparent", color: "#56628a" },
    ".cm-lintRange-error": { backgroundColor: "#ff657733" },
  },
  { dark: true },
);

/** The editor for SQL. */
export class SqlInput {
  private readonly view: EditorView;

  constructor(text: string, onRun: () => void) {
    const run = (): boolean => {
      onRun();
      return true;
    };
    this.view = new EditorView({
      doc: text,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap]),
        history(),
        lineNumbers(),
        lintGutter(),
        DIALECT.language,
        syntaxHighlighting(COLOURS),
        THEME,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      ],
    });
  }

  get element(): HTMLElement {
    return this.view.dom;
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  clearMark(): void {
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  /** `position` must be in the present text. */
  mark({ line, column, length }: Position, message: string): void {
    const { doc } = this.view.state;
    const start = doc.line(Math.min(line, doc.lines)).from;
    // The editor counts in UTF-16.
    const rest = Array.from(doc.sliceString(start));
    const offsetOf = (count: number): number => start + rest.slice(0, count).join("").length;
    const [from, to] = [offsetOf(column - 1), offsetOf(column - 1 + length)];
    this.view.dispatch(
      setDiagnostics(this.view.state, [{ from, to, message, severity: "error" }]),
      { selection: { anchor: from }, scrollIntoView: true },
    );
  }
}
