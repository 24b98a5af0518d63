import { html } from "./dom";
import { notice } from "./widgets";

const KEY = "nebulastream-token";

let asking: Promise<void> | null = null;

/** It lasts as long as the tab. Not being a cookie, it goes along with no other page's request. */
export function storedToken(): string | null {
  return sessionStorage.getItem(KEY);
}

/** Resolves when another token is stored. Calls meanwhile share one dialog. */
export function askForToken(): Promise<void> {
  asking ??= new Promise((resolve) => {
    const input = html("input", {
      type: "password",
      required: true,
      pattern: "\\s*[!-~]+\\s*",
      "aria-label": "Token",
      autocomplete: "off",
    });
    const form = html(
      "form",
      { method: "dialog" },
      html("h2", {}, "Sign in"),
      html(
        "p",
        {},
        "Paste the file token, from the folder admin or reader that nebuli certs has made.",
      ),
      storedToken() !== null && notice("error", "The coordinator does not know that token."),
      input,
      html("button", { class: "primary" }, "Sign in"),
    );
    const dialog = html("dialog", {}, form);
    dialog.addEventListener("close", () => {
      if (input.validity.valid) sessionStorage.setItem(KEY, input.value.trim());
      dialog.remove();
      asking = null;
      resolve();
    });
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
