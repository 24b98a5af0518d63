import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Api } from "./support/api.js";
import { openPage } from "./support/browser.js";
import { BUILD, ROOT, Site, eventually } from "./support/processes.js";

const BERLIN = join(ROOT, "../shared/data/gtfs/berlin.zip");

async function openTransit(context, site, ...flags) {
  const demo = site.start(
    join(ROOT, "examples/transit/run"),
    "--build",
    BUILD,
    "--http",
    "0",
    ...flags,
  );
  const [, url] = await demo.awaitLog(/The map is at (\S+)pages\/\n/);
  const page = await openPage(context, `${url}pages/`);
  const count = async (title) =>
    Number(
      (
        await page.locator(".counts .tile", { hasText: title }).locator("strong").textContent()
      ).replace(",", ""),
    );
  return { api: new Api(url), page, count };
}

/** The workers that run an operator of the crowds' query. */
async function workersOf(api, description) {
  const { queries } = await api.ask("GET", "/v1/queries");
  const { operators } = await api.ask(
    "GET",
    `/v1/queries/${queries.find(({ name }) => name.startsWith("crowds")).name}`,
  );
  const matching = operators.filter(({ operator }) => description.test(operator));
  return {
    where: [...new Set(matching.map(({ worker }) => worker))].sort().join(" "),
    what: matching[0]?.operator,
  };
}

test("the transit map follows pans and modes", async (context) => {
  const { api, page, count } = await openTransit(context, new Site(context));
  const everyone = await eventually(
    async () => (await count("Passengers")) > 2500 && count("Passengers"),
  );
  await eventually(async () => (await count("Vehicles")) > 20 && (await count("Crowds")) > 5);
  const stations = "northeast northwest southeast southwest";
  const before = await eventually(async () => {
    const filter = await workersOf(api, /^Filter/);
    return filter.where.includes(stations) && filter;
  });

  await page.mouse.move(200, 450);
  await page.mouse.down();
  await page.mouse.move(700, 450, { steps: 5 });
  await page.mouse.move(701, 450, { steps: 20 });
  await page.mouse.up();
  await eventually(async () => (await count("Passengers")) < 0.8 * everyone);
  await eventually(
    async () => ![before.what, undefined].includes((await workersOf(api, /^Filter/)).what),
  );

  for (const [mode, clustering, filtering] of [
    ["Cloud", "cloud", "cloud"],
    ["Fog", "hub", stations],
    ["NES", "cloud", stations],
  ]) {
    await page.getByRole("button", { name: mode, exact: true }).click();
    await eventually(
      async () =>
        (await workersOf(api, /DBSCAN|Cluster/)).where === clustering &&
        (await workersOf(api, /^Filter/)).where.includes(filtering),
    );
  }
  await page
    .getByRole("row")
    .filter({ hasText: /northwest.*kB\/s.*%.*MB/ })
    .waitFor();
  await page.getByRole("button", { name: "Show the plan" }).click();
  await page.locator(".frame", { hasText: "southwest" }).first().waitFor();

  const { queries } = await api.ask("GET", "/v1/queries");
  assert.equal(queries.length, 2);
  await page.close();
  for (const { name } of queries)
    assert.equal((await api.ask("GET", `/v1/queries/${name}?wait`)).state, "stopped");
});

test("a crowd is red if the chosen vehicles nearby have no room for it", async (context) => {
  const site = new Site(context);
  // A train stands by the first of two crowds, and a bus of 70 places by the second.
  const feed = {
    routes: "route_id,route_type\ntrain,109\nbus,700",
    stops:
      "stop_id,stop_lat,stop_lon\nwest,52.5,13.4\neast,52.52,13.45\nfar,52.48,13.37\nend,52.54,13.48",
    trips: "trip_id,route_id,service_id\nt,train,s\nb,bus,s",
    stop_times:
      "trip_id,stop_sequence,stop_id,arrival_time,departure_time\nt,1,west,8:00,9:00\nt,2,far,9:30,\nb,1,east,8:00,9:00\nb,2,end,9:30,",
  };
  for (const [table, content] of Object.entries(feed)) site.write(`feed/${table}.txt`, content);
  const crowd = (x, y) =>
    Array.from(
      { length: 80 },
      (_, index) => `<person id="${x}${index}" x="${x + index / 1e5}" y="${y}"/>`,
    ).join("");
  site.write(
    "fcd.xml",
    `<fcd-export><timestep time="0.00">${crowd(13.4, 52.5)}${crowd(13.45, 52.52)}</timestep></fcd-export>`,
  );
  const { page, count } = await openTransit(
    context,
    site,
    "feed",
    "--sumo",
    "fcd.xml",
    "--speed",
    "0",
  );
  const shows = (expected) =>
    eventually(
      async () =>
        String(
          await Promise.all(["Vehicles", "Passengers", "Crowds", "Underserved"].map(count)),
        ) === String(expected),
    );

  await shows([2, 160, 2, 1]);
  await page.getByLabel("rail").uncheck();
  await shows([1, 160, 2, 2]);
  await page.getByLabel("Neighbour distance").fill("20");
  await page.getByLabel("Least neighbours").fill("60");
  await shows([1, 160, 0, 0]);
});

test("the transit demo runs on Berlin's feed", { skip: !existsSync(BERLIN) }, async (context) => {
  const { count } = await openTransit(context, new Site(context), BERLIN);
  await eventually(async () => (await count("Vehicles")) > 0 && (await count("Crowds")) > 0);
});

test(
  "the bed's page shows waveforms, frames and an alert",
  { skip: process.env.NES_HAS_ONNX === "0" },
  async (context) => {
    const bed = new Site(context).start(
      join(ROOT, "examples/icu/run"),
      "--nebuli",
      join(BUILD, "bin/nebuli"),
      "--speed",
      "20",
      "shock",
      "--http",
      "0",
    );
    const page = await openPage(context, (await bed.awaitLog(/The bed is at (\S+)\n/))[1]);
    for (let showing = 0; showing < 2; showing++) {
      await page.getByText("The recording has ended").waitFor();
      assert.match(
        await page.getByRole("alert").textContent(),
        /^hemodynamic shock.*\nHeart rate 75, lactate 4.8/,
      );
      const isDrawn = (canvas) =>
        canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
      const canvases = await page.locator("canvas").all();
      assert.equal(canvases.length, 6);
      for (const canvas of canvases) await eventually(() => canvas.evaluate(isDrawn));
      if (showing === 0)
        await Promise.all([
          page.waitForEvent("load"),
          page.getByRole("button", { name: "Play again" }).click(),
        ]);
    }
  },
);
