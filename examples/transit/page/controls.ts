import { card, html } from "@kit/dom";
import { switcher } from "@kit/widgets";
import { type Kind, type Settings, KIND_COLOURS } from "./model";

const MODES: Record<string, string> = {
  Cloud: "Every report travels to the cloud, which does all the work.",
  Fog: "Each step runs as near the base stations as it can. Only results reach the cloud.",
  NES: "The base stations drop what is out of view. The cloud clusters and joins the rest.",
};

const SLIDERS = [
  { setting: "distance", title: "Neighbour distance", unit: " m", min: 20, max: 400, step: 10 },
  { setting: "least", title: "Least neighbours", unit: "", min: 3, max: 60, step: 1 },
  {
    setting: "reach",
    title: "Free places count within",
    unit: " m",
    min: 100,
    max: 2000,
    step: 50,
  },
] as const;

export function modeSwitch(settings: Settings, onChange: () => void): HTMLElement {
  const explanation = html("p", { class: "hint" }, MODES.NES);
  return html(
    "div",
    { class: "stack" },
    switcher(Object.keys(MODES), "NES", (mode) => {
      settings.placement = mode.toLowerCase();
      explanation.textContent = MODES[mode] ?? "";
      onChange();
    }),
    explanation,
  );
}

function kindBox(kind: Kind, settings: Settings, onChange: () => void): HTMLElement {
  const box = html("input", {
    type: "checkbox",
    checked: true,
    style: `accent-color: ${KIND_COLOURS[kind]}`,
  });
  box.addEventListener("change", () => {
    if (box.checked) settings.kinds.add(kind);
    else settings.kinds.delete(kind);
    onChange();
  });
  return html("label", { class: "kind" }, box, kind);
}

function slider(
  { setting, title, unit, ...range }: (typeof SLIDERS)[number],
  settings: Settings,
  onChange: () => void,
): HTMLElement {
  const input = html("input", {
    type: "range",
    ...range,
    value: settings[setting],
    "aria-label": title,
  });
  const reading = html("span", { class: "aside" }, input.value + unit);
  input.addEventListener("input", () => (reading.textContent = input.value + unit));
  input.addEventListener("change", () => {
    settings[setting] = input.valueAsNumber;
    onChange();
  });
  return html("label", { class: "row slider" }, title, reading, input);
}

/** They change `settings`, and then call `onChange`. */
export function queryControls(settings: Settings, onChange: () => void): HTMLElement {
  return card(
    "Vehicles and crowds",
    html(
      "div",
      { class: "row" },
      ...[...settings.kinds].map((kind) => kindBox(kind, settings, onChange)),
    ),
    ...SLIDERS.map((range) => slider(range, settings, onChange)),
  );
}
