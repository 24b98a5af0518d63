import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { PATIENCE } from "./processes.js";

// No name resolves but these, so the browser reaches nothing beyond loopback.
const NAMES = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

/** The test fails if the page throws, or asks another server for anything. */
export async function openPage(test, url, { isStrict = true } = {}) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
    encoding: "utf8",
  }).trim();
  const browser = await chromium.launch({
    executablePath,
    args: [`--host-resolver-rules=${NAMES}`, "--no-proxy-server"],
  });
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    ignoreHTTPSErrors: true,
  });
  page.setDefaultTimeout(PATIENCE);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()),
  );
  page.on(
    "console",
    (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()),
  );
  test.after(async () => {
    await browser.close();
    if (isStrict) assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export async function runSql(page, sql) {
  await page.getByRole("textbox", { name: "SQL" }).press("Control+A");
  await page.keyboard.insertText(sql);
  await page.getByRole("button", { name: "Run" }).click();
}
