import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { Api, parseEvents, rowsOf } from "./support/api.js";
import { dial } from "./support/grpc.js";
import { Cluster, ROOT, Site, eventually, numbers } from "./support/processes.js";

const ENDLESS = numbers(1e9, 200);

/** So that a member which the description lacks is found too. */
function closeObjects(schema) {
  if (typeof schema !== "object" || schema === null) return;
  if (schema.properties) schema.additionalProperties ??= false;
  Object.values(schema).forEach(closeObjects);
}

async function twoWorkers(context) {
  const cluster = await Cluster.start(context, { workers: ["cloud"] });
  await cluster.addWorker("edge", "--downstream", "cloud");
  await cluster.api.submit(`SELECT COUNT(*) FROM ${numbers(1e9, 5000, "host = 'edge',")}
                            WINDOW TUMBLING(n, SIZE 100 MS) INTO Void()
                            SET(name = 'counts', shed = TRUE)`);
  await eventually(async () => {
    const { workers } = await cluster.api.ask("GET", "/v1/topology");
    return workers.some(({ traffic }) =>
      traffic.some((link) => link.to === "cloud" && link.bytes_per_second > 0),
    );
  });
  return cluster;
}

test("openapi.json describes every route, and what each answers", async (context) => {
  const { api } = await twoWorkers(context);
  const description = await api.ask("GET", "/openapi.json");
  closeObjects(description);
  const ajv = new Ajv({ strict: false });
  const check = (schema, value) =>
    assert.ok(
      ajv.validate({ ...schema, components: description.components }, value),
      `${ajv.errorsText()} in ${JSON.stringify(value)}`,
    );
  const called = new Set();
  async function call(route, name, body) {
    const [method, path] = route.split(" ");
    const operation = description.paths[path][method.toLowerCase()];
    if (body) check(operation.requestBody.content["application/json"].schema, body);
    const response = await api.call(method, path.replace("{name}", name), body);
    assert.equal(response.status, 200, JSON.stringify(response.body));
    const type = response.headers["content-type"].split(";")[0];
    for (const value of type === "text/event-stream" ? parseEvents(response.body) : [response.body])
      check(operation.responses[200].content[type].schema, value);
    called.add(route);
    return response.body;
  }

  await call("POST /v1/statements", "", {
    sql: `SHOW WORKERS; SELECT n FROM ${numbers(3, 1000)} SET(name = 'few'); EXPLAIN SELECT n FROM ${ENDLESS}`,
  });
  await call("GET /v1/queries/{name}/results", "few");
  assert.match(
    (await call("POST /v1/explain", "", { sql: `SELECT n + 1 FROM ${ENDLESS}`, mlir: true })).text,
    /func/,
  );
  for (const route of ["/v1/queries", "/v1/topology", "/metrics", "/health"])
    await call(`GET ${route}`);
  assert.ok((await call("GET /v1/queries/{name}", "counts")).operators.length > 2);
  for (const name of description.paths["/v1/catalog/{name}"].get.parameters[0].schema.enum)
    await call("GET /v1/catalog/{name}", name);
  assert.equal(
    (await call("POST /v1/queries/{name}/move", "counts", { placement: "cloud", off: [] }))
      .placement,
    "cloud",
  );
  assert.equal((await call("DELETE /v1/queries/{name}", "counts")).state, "stopped");
  await call("POST /v1/workers/{name}/drain", "edge", { undo: false });
  assert.ok((await call("GET /v1/topology")).workers.find(({ name }) => name === "edge").drained);
  await api.submit("CREATE WORKER 'gone'");
  await call("POST /v1/workers/{name}/retire", "gone", { dry_run: true });
  check(
    description.components.schemas.Error,
    (await api.call("POST", "/v1/statements", "SELEC")).body,
  );

  const { routes } = await call("GET /v1/about");
  const described = Object.entries(description.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  assert.deepEqual(called, new Set(described));
  assert.deepEqual(called, new Set([...routes, "GET /health"]));
});

test("an error has its position in the script", async (context) => {
  const cluster = await Cluster.start(context);
  cluster.write("a.csv", "temperature\n1\n");
  const { status, body } = await cluster.api.call("POST", "/v1/statements", {
    sql: "-- first\nSELECT 'é😀', tempreature FROM 'a.csv'",
  });
  assert.equal(status, 400);
  assert.deepEqual(body.error.position, { line: 2, column: 14, length: 11 });
  assert.match(body.error.message, /^Unknown column.*Did you mean `temperature`/);
});

test("sloppy requests are told what to do", async (context) => {
  const { api } = await Cluster.start(context);
  await api.refuses(400, /Give the script/, "POST", "/v1/statements", "");
  await api.refuses(400, /no JSON object/, "POST", "/v1/statements", "{'sql': 'SHOW QUERIES'}");
  await api.refuses(400, /Did you mean `sql`/, "POST", "/v1/statements", { SQL: "SHOW QUERIES" });
  await api.refuses(400, /must be a string/, "POST", "/v1/statements", { sql: 1 });
  await api.refuses(400, /twice/, "POST", "/v1/statements", '{"sql": "a", "sql": "b"}');
  await api.refuses(400, /no such file/, "POST", "/v1/statements", "SELECT * FROM 'absent.csv'");
  await api.refuses(400, /Did you mean `wait`/, "GET", "/v1/queries/q?wiat");
  await api.refuses(400, /%25/, "GET", "/v1/queries/100%");
  await api.refuses(404, /no query/, "DELETE", "/v1/queries/%ff");
  await api.refuses(404, /Did you mean \/v1\/queries/, "GET", "/v1/querys");
  await api.refuses(405, /takes POST/, "GET", "/v1/statements");
  assert.equal(
    (await api.ask("POST", "/v1/statements/", "SHOW WORKERS")).answers[0].rows[0].name,
    "edge",
  );
});

test("both kinds of stream give the same events, with each type's value", async (context) => {
  const cluster = await Cluster.start(context);
  cluster.write("a.csv", 'n,note\n1,"line\n\ndata: x"\n');
  const sql = `SELECT n, note, FROM_BASE64('/wA=') AS bytes, [n, NULL] AS list, NULL AS nothing,
                      n > 0 AS flag, TIMESTAMP '2026-01-02 03:04:05' AS time FROM 'a.csv'`;
  const events = await cluster.api.results(await cluster.api.submit(sql));
  assert.deepEqual(
    events.map(({ type }) => type),
    ["columns", "rows", "end"],
  );
  assert.deepEqual(rowsOf(events), [
    {
      n: 1,
      note: "line\n\ndata: x",
      bytes: { base64: "/wA=" },
      list: [1, null],
      nothing: null,
      flag: true,
      time: "2026-01-02T03:04:05Z",
    },
  ]);
  assert.equal(events[2].query.state, "finished");

  const socket = await cluster.api.socket(await cluster.api.submit(sql));
  assert.equal(await socket.closed, 1000);
  assert.deepEqual(socket.events.slice(0, 2), events.slice(0, 2));
});

test("a subscriber that reads nothing stalls no query, and is told what it missed", async (context) => {
  const { api } = await Cluster.start(context);
  const count = 300_000;
  const query = await api.submit(
    `SELECT n, REPEAT('x', 300) AS ballast FROM ${numbers(count, 1e6)}`,
  );
  const unread = await api.open("GET", `/v1/queries/${query}/results`);
  assert.equal((await api.ask("GET", `/v1/queries/${query}?wait`)).state, "finished");

  const events = parseEvents(await text(unread));
  const missed = events.reduce((sum, event) => sum + (event.count ?? 0), 0);
  assert.ok(missed > 0);
  assert.equal(rowsOf(events).length + missed, count);
});

test("a lossless subscriber gets every row", async (context) => {
  const { api } = await Cluster.start(context);
  const query = await api.submit(
    `SELECT n, REPEAT('x', 300) AS ballast FROM ${numbers(100_000, 1e6)}`,
  );
  const rows = rowsOf(await api.results(query, "?lossless"));
  assert.equal(rows.length, 100_000);
  assert.equal(new Set(rows.map(({ n }) => n)).size, rows.length);
});

test("a query ends with its owner, but not with a follower", async (context) => {
  const { api } = await Cluster.start(context);
  const query = await api.submit(`SELECT n FROM ${ENDLESS}`);
  const follower = await api.socket(query, "?follow");
  const owner = await api.socket(query);
  await eventually(() => rowsOf(follower.events).length > 0);
  follower.close();
  await follower.closed;
  const seen = owner.events.length;
  await eventually(() => owner.events.length > seen + 20);
  owner.close();
  assert.equal((await api.ask("GET", `/v1/queries/${query}?wait`)).state, "stopped");
});

test("promtool accepts the metrics, and the Grafana dashboard asks only for those", async (context) => {
  const cluster = await twoWorkers(context);
  const metrics = await eventually(async () => {
    const given = await cluster.api.ask("GET", "/metrics");
    return (
      given.includes("nes_link_latency_seconds") &&
      given.includes("nes_query_latency_seconds") &&
      /nes_query_rows_in_total{query="counts"} [1-9]/.test(given) &&
      given
    );
  });
  const promtool = (flags, input) => {
    const { status, stdout, stderr } = spawnSync("promtool", ["check", ...flags], {
      input,
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
  };
  promtool(["metrics"], metrics);
  promtool(["config", join(ROOT, "examples/monitoring/prometheus.yml")]);

  const { panels } = JSON.parse(readFileSync(join(ROOT, "examples/monitoring/grafana.json")));
  const expressions = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
  for (const [name] of expressions.join(" ").matchAll(/nes_\w+/g))
    assert.ok(metrics.includes(`\n${name}{`), name);
  const rules = expressions.map((expr, index) => ({
    record: `panel${index}`,
    expr: expr.replace("$__rate_interval", "1m"),
  }));
  cluster.write("rules.yml", JSON.stringify({ groups: [{ name: "panels", rules }] }));
  promtool(["rules", cluster.path("rules.yml")]);
});

test("gRPC has health checks and reflection", async (context) => {
  const { address } = await Cluster.start(context, { workers: [] });
  const serving = 1n;
  assert.deepEqual(
    await dial(context, address, "/grpc.health.v1.Health/Check").send({}).end().take(1),
    { 1: serving },
  );
  const reflection = dial(
    context,
    address,
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
  );
  assert.match(String((await reflection.send({ 7: "*" }).take(6))[6]), /nes\.proto\.Coordinator/);
  assert.match(
    String((await reflection.send({ 4: "nes.proto.Coordinator" }).take(4))[4]),
    /GetTopology/,
  );
});

test("nebuli run --http serves until it is interrupted", async (context) => {
  const site = new Site(context);
  site.write("a.csv", "n\n1\n2\n");
  const run = site.start(
    "nebuli",
    "run",
    "--http",
    "0",
    "-e",
    "SELECT * FROM 'a.csv' INTO File(file_path = 'b.csv') SET(name = 'copy')",
  );
  const api = new Api((await run.awaitLog(/dashboard is at (\S+)\n/))[1]);
  await run.awaitLog(/stays until Ctrl-C/);
  assert.equal((await api.ask("GET", "/v1/queries/copy")).rows_out, 2);
  const socket = await api.socket(await api.submit(`SELECT n FROM ${ENDLESS}`));
  await eventually(() => rowsOf(socket.events).length > 0);
  assert.equal(await run.end("SIGINT"), 0);
});

test("a resumable run can only be looked at", async (context) => {
  const run = new Site(context).start(
    "nebuli",
    "run",
    "--http",
    "0",
    "--data-dir",
    "state",
    "-e",
    `SELECT n FROM ${ENDLESS} INTO Void()`,
  );
  const api = new Api((await run.awaitLog(/dashboard is at (\S+)\n/))[1]);
  await eventually(
    async () =>
      (await api.ask("POST", "/v1/statements", "SHOW QUERIES")).answers[0].rows.length === 1,
  );
  await api.refuses(403, /only read/, "POST", "/v1/statements", `SELECT n FROM ${ENDLESS}`);
});
