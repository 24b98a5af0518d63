import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { openPage, runSql } from "./support/browser.js";
import { Cluster, eventually, numbers } from "./support/processes.js";

const MARKUP = "<img src=x id=planted>";

async function openEditor(context, options) {
  const cluster = await Cluster.start(context, options);
  return { cluster, page: await openPage(context, `${cluster.url}#/editor`) };
}

test("the editor's example gives rows and a chart, and ends with the page", async (context) => {
  const { cluster, page } = await openEditor(context);
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByRole("cell", { name: "250", exact: true }).first().waitFor();
  await page.getByRole("button", { name: "Chart" }).click();
  await page.getByText("celsius, sensor 2").waitFor();
  await page.close();
  assert.equal((await cluster.api.ask("GET", "/v1/queries/query_1?wait")).state, "stopped");
});

test("an error is marked in place", async (context) => {
  const { cluster, page } = await openEditor(context);
  cluster.write("a.csv", "temperature\n9007199254740993\n");
  await runSql(page, "SELECT\n'😀', tempreature FROM 'a.csv'");
  assert.match(
    await page.getByRole("alert").textContent(),
    /^Line 2, column 6: .*Did you mean `temperature`/,
  );
  assert.equal(await page.locator(".cm-lintRange-error").textContent(), "tempreature");

  await runSql(page, "SELECT temperature FROM 'a.csv'");
  assert.equal(await page.locator("td").textContent(), "9007199254740993");
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
});

test("images are drawn", async (context) => {
  const { cluster, page } = await openEditor(context);
  cluster.write("a.csv", `picture\n${btoa("P5 2 1 255\n\x00\xc8")}\n`);
  await runSql(page, "SELECT picture, FROM_BASE64(picture) AS bytes FROM 'a.csv'");
  await page.getByRole("button", { name: "Image" }).click();
  await page.getByText("picture, 2 × 1").waitFor();
  await page.getByText("bytes, 2 × 1").waitFor();
  const pixels = await page
    .locator("figure canvas")
    .last()
    .evaluate((canvas) => [...canvas.getContext("2d").getImageData(0, 0, 2, 1).data]);
  assert.deepEqual(pixels, [0, 0, 0, 255, 200, 200, 200, 255]);
});

test("data stays text", async (context) => {
  const { cluster, page } = await openEditor(context);
  const showsAsText = async (within) => {
    await page.locator(within).filter({ hasText: MARKUP }).first().waitFor({ state: "attached" });
    assert.equal(await page.locator("#planted").count(), 0);
  };
  cluster.write("a.csv", `lat,lon,${MARKUP},note\n52.5,13.4,1,${MARKUP}\n`);
  await runSql(page, `SELECT * FROM 'a.csv' WHERE note <> '${MARKUP}!' SET(name = 'marked')`);
  await showsAsText("td");
  await showsAsText("th");
  await page.getByRole("button", { name: "Chart" }).click();
  await showsAsText(".u-legend");
  await page.getByRole("button", { name: "Map" }).click();
  await eventually(async () => {
    await page.locator(".leaflet-container").hover();
    return page.locator(".leaflet-tooltip").count();
  });
  await showsAsText(".leaflet-tooltip");
  await runSql(page, `SELECT "${MARKUP}?" FROM 'b${MARKUP}.csv'`);
  await showsAsText("[role=alert]");
  await page.goto(`${cluster.url}#/queries/marked`);
  await showsAsText(".step title");
});

test("the topology and a plan show what flows, and what holds time back", async (context) => {
  const cluster = await Cluster.start(context, { workers: ["cloud"] });
  await cluster.addWorker("edge", "--downstream", "cloud");
  await cluster.api
    .submit(`SELECT COUNT(*) FROM ${numbers(1e9, 1000, "host = 'edge',")} WHERE n % 4 = 0
                            WINDOW TUMBLING(n, SIZE 1 HOUR) INTO Void() SET(name = 'hourly', placement = 'cloud')`);
  const page = await openPage(context, cluster.url);
  await page
    .getByRole("img", { name: "Topology" })
    .getByText(/\d kB\/s/)
    .waitFor();
  await page
    .locator(".worker")
    .filter({ hasText: /edge.*CPU [\d.]+% · \d+ MB/ })
    .waitFor();

  await page.getByRole("link", { name: "hourly" }).click();
  await page
    .locator(".step")
    .filter({ hasText: /Filter.*[1-9][\d.]*\/s · passes 25%/ })
    .waitFor();
  assert.deepEqual(await page.locator(".frame text").allTextContents(), ["cloud", "edge"]);
  await page.getByText(/The next window closes when it reaches 3600000/).waitFor();
  await page.locator(".step.waiting").waitFor();
  await page.getByRole("button", { name: "Stop" }).first().click();
  await page.locator(".badge", { hasText: "stopped" }).first().waitFor();

  await page.getByRole("link", { name: "Catalog" }).click();
  await page.getByRole("button", { name: "Functions" }).click();
  await page.getByRole("cell", { name: "DISTANCE", exact: true }).waitFor();
});

test("a query shows its latency, utility and drops", async (context) => {
  const cluster = await Cluster.start(context);
  await cluster.api.submit(`SELECT n FROM ${numbers(1e9, 200)} INTO Void()
                            SET(name = 'calm', latency_goal = '1 HOUR', shed = TRUE)`);
  const page = await openPage(context, `${cluster.url}#/queries/calm`);
  for (const hasText of [/^Latency, p99[\d.]+ m?s$/, /^Utility1.00$/, /^Shed rows0$/])
    await page.locator(".tile").filter({ hasText }).waitFor();
});

test("a secure dashboard asks for a token", async (context) => {
  const { cluster, page } = await openEditor(context, { isSecure: true });
  const signIn = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.getByRole("button", { name: "Sign in" }).click();
  };
  await signIn("wrong");
  await page.getByText("does not know that token").waitFor();
  await signIn(` ${cluster.token("admin")} `);
  await runSql(page, `SELECT n + 41 AS answer FROM ${numbers(2, 1000)}`);
  await page.getByRole("cell", { name: "42" }).waitFor();
});

test("a page of another origin gets nowhere, in a real browser", async (context) => {
  const { api, url } = await Cluster.start(context);
  const query = await api.submit(`SELECT n FROM ${numbers(1e9, 100)} INTO Void()`);
  const stranger = http
    .createServer((_request, response) => response.end("<p>"))
    .listen(0, "127.0.0.1");
  context.after(() => void stranger.close());
  await once(stranger, "listening");
  const page = await openPage(context, `http://127.0.0.1:${stranger.address().port}/`, {
    isStrict: false,
  });
  const outcome = await page.evaluate(
    async ([target, name]) => {
      await fetch(`${target}v1/statements`, {
        method: "POST",
        mode: "no-cors",
        body: `DROP QUERY ${name}`,
      }).catch(() => {});
      const socket = new WebSocket(`${target.replace("http", "ws")}v1/queries/${name}/results`);
      return new Promise(
        (resolve) => (socket.onopen = socket.onerror = ({ type }) => resolve(type)),
      );
    },
    [url, query],
  );
  assert.equal(outcome, "error");
  assert.equal((await api.ask("GET", `/v1/queries/${query}`)).state, "running");
  assert.equal((await page.goto(url.replace("127.0.0.1", "rebound.test"))).status(), 403);
});
