// Who may use a cluster, and what its queries may touch.
import assert from "node:assert/strict";
import { existsSync, statSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { Api, rowsOf } from "./support/api.js";
import { PERMISSION_DENIED, UNAUTHENTICATED, acceptQuery, dial, register } from "./support/grpc.js";
import { Cluster, Site, eventually, numbers } from "./support/processes.js";

const ENDLESS = numbers(1e9, 200);
const ECHO = "/nes.proto.Channels/Echo";
const TRANSFER = "/nes.proto.Channels/Transfer";

function fails({ status, stderr }, message) {
  assert.equal(status, 1, stderr);
  assert.match(stderr, message);
}

/** Options for `dial`, with the certificate in `folder` if there is one. */
function holding(site, folder, headers) {
  const own = folder
    ? { cert: site.read(`${folder}/certificate.pem`), key: site.read(`${folder}/key.pem`) }
    : {};
  return {
    headers,
    tls: {
      ...own,
      ca: site.read("certs/admin/authority.pem"),
      checkServerIdentity: () => undefined,
    },
  };
}

test("no program goes beyond loopback without credentials", (context) => {
  const site = new Site(context);
  const refusal = /is not loopback.*nebuli certs.*--insecure/;
  for (const host of ["0.0.0.0", "[::]", "127.0.0.1.invalid"])
    fails(site.run("nes-coordinator", "--listen", `${host}:0`), refusal);
  fails(site.run("nes-coordinator", "--listen", "127.0.0.1:0", "--http", "0.0.0.0:0"), refusal);
  fails(site.run("nebuli", "run", "--http", "0.0.0.0:0"), refusal);
  for (const flag of ["--listen", "--advertise", "--coordinator"])
    fails(site.run("nes-worker", "--name", "edge", flag, "0.0.0.0:1"), refusal);
});

// With an address that cannot be bound, so that the test opens nothing to the network.
test("--insecure or credentials lift that", (context) => {
  const site = new Site(context);
  site.run("nebuli", "certs", "certs");
  fails(
    site.run("nes-coordinator", "--listen", "192.0.2.1:0", "--insecure"),
    /no encryption[^]*Cannot listen/,
  );
  fails(
    site.run("nes-coordinator", "--listen", "192.0.2.1:0", "--credentials", "certs/coordinator"),
    /^error: Cannot listen/,
  );
});

test("certs keeps what it has made, and keeps it private", (context) => {
  const site = new Site(context);
  const files = ["authority/key.pem", "admin/token", "worker-a/key.pem", "coordinator/tokens"].map(
    (name) => `certs/${name}`,
  );
  assert.equal(site.run("nebuli", "certs", "certs", "--worker", "a").status, 0);
  const before = files.map((file) => site.read(file));
  assert.match(
    site.run("nebuli", "certs", "certs", "--worker", "a,b", "--host", "pi.local").stderr,
    /^Made certs.coordinator.\nMade certs.worker-b.\nCopy/,
  );
  assert.deepEqual(
    files.map((file) => site.read(file)),
    before,
  );
  for (const file of files) assert.equal(statSync(site.path(file)).mode & 0o077, 0);
  fails(site.run("nebuli", "certs", "certs", "--worker", "../a"), /name/);
  fails(site.run("nebuli", "certs", "certs", "--host", "https://pi"), /without a scheme/);
  fails(site.run("nebuli", "certs", "certs/admin"), /not empty/);
  fails(
    site.run("nes-worker", "--name", "b", "--credentials", "certs/worker-a"),
    /another name[^]*worker-b/,
  );
});

test("rows cross a secure cluster", async (context) => {
  const cluster = await Cluster.start(context, { isSecure: true, workers: ["cloud"] });
  await cluster.addWorker("edge", "--downstream", "cloud");
  const sql = `SELECT SUM(n) AS total FROM ${numbers(100, 1e4, "host = 'edge',")} WINDOW TUMBLING(n, SIZE 1 SEC)`;
  assert.deepEqual(rowsOf(await cluster.api.results(await cluster.api.submit(sql))), [
    { total: 4950 },
  ]);
  assert.equal(
    cluster.run(
      "nebuli",
      "-s",
      cluster.address,
      ...cluster.credentials("admin"),
      "submit",
      "-e",
      sql,
    ).stdout,
    "total\n4950\n",
  );
});

test("a client needs TLS and a token", async (context) => {
  const cluster = await Cluster.start(context, { isSecure: true });
  const query = await cluster.api.submit(`SELECT n FROM ${ENDLESS} INTO Void()`);
  const { routes } = await cluster.api.ask("GET", "/v1/about");
  for (const api of [cluster.apiFor(undefined), cluster.apiFor("x".repeat(43))]) {
    for (const route of routes)
      await api.refuses(401, /token/, ...route.replace("{name}", query).split(" "));
    await assert.rejects(api.socket(query), /401/);
    await api.ask("GET", "/health");
  }
  await new Api(cluster.url.replace("https", "http")).refuses(400, /https/, "GET", "/v1/queries");
  (
    await cluster.apiFor(undefined).socket(query, `?access_token=${cluster.token("reader")}`)
  ).close();

  fails(cluster.run("nebuli", "-s", cluster.address, "status"), /--credentials/);
  const callAs = async (path, options) =>
    (await dial(context, cluster.address, path, options).send({}).end().status).code;
  for (const options of [
    holding(cluster),
    holding(cluster, "certs/worker-edge"),
    holding(cluster, null, { authorization: "Bearer wrong" }),
  ]) {
    assert.equal(await callAs("/nes.proto.Coordinator/GetStatus", options), UNAUTHENTICATED);
  }
  assert.equal(await callAs("/grpc.health.v1.Health/Check", holding(cluster)), 0);
});

test("a reader changes nothing", async (context) => {
  const cluster = await Cluster.start(context, { isSecure: true });
  const query = await cluster.api.submit(`SELECT n FROM ${ENDLESS} INTO Void()`);
  const reader = cluster.apiFor(cluster.token("reader"));
  const nebuli = (...flags) =>
    cluster.run("nebuli", "-s", cluster.address, ...cluster.credentials("reader"), ...flags);
  for (const route of (await reader.ask("GET", "/v1/about")).routes.filter(
    (one) => !one.startsWith("GET"),
  )) {
    await reader.refuses(403, /only read/, ...route.replace("{name}", query).split(" "), {
      sql: `DROP QUERY ${query}`,
    });
  }
  for (const sql of [
    "SHOW SINKS; SELECT * FROM 'a.csv'",
    "DESCRIBE 'a.csv'",
    "EXPLAIN SELECT * FROM 'a.csv'",
    "CREATE WORKER 'w'",
  ]) {
    await reader.refuses(403, /only read/, "POST", "/v1/statements", sql);
    fails(nebuli("submit", "-e", sql), /only read/);
  }
  for (const command of [
    ["stop", query],
    ["move", query],
    ["drain", "edge"],
    ["retire", "edge"],
    ["explain", "-e", "SHOW SINKS"],
  ])
    fails(nebuli(...command), /only read/);
  assert.match(nebuli("submit", "-e", "SHOW QUERIES").stdout, /running/);
  assert.equal(nebuli("topology").status, 0);

  // Nor does it take an admin's rows.
  const few = await cluster.api.submit(`SELECT n FROM ${numbers(3, 1000)}`);
  await reader.refuses(403, /only read/, "GET", `/v1/queries/${few}/results?lossless`);
  await reader.socket(few);
  assert.equal(rowsOf(await cluster.api.results(few)).length, 3);
});

test("a worker registers only under the name in its certificate", async (context) => {
  const cluster = await Cluster.start(context, { isSecure: true, workers: [] });
  cluster.run("nebuli", "certs", "foreign", "--worker", "edge");
  const codeFor = async (options) =>
    (await register(context, cluster.address, "edge", options).status).code;
  assert.equal(await codeFor(holding(cluster, "certs/worker-other")), PERMISSION_DENIED);
  assert.equal(
    await codeFor(holding(cluster, null, { authorization: `Bearer ${cluster.token("admin")}` })),
    PERMISSION_DENIED,
  );
  assert.equal(await codeFor(holding(cluster)), UNAUTHENTICATED);
  assert.equal(await codeFor(holding(cluster, "foreign/worker-edge")), null);
  assert.equal(await codeFor({}), null);
  assert.deepEqual((await cluster.api.ask("GET", "/v1/topology")).workers, []);
  await register(context, cluster.address, "edge", holding(cluster, "certs/worker-edge")).take(2);
});

test("a worker takes calls only from workers, and obeys only the coordinator", async (context) => {
  const cluster = await Cluster.start(context, { isSecure: true });
  cluster.run("nebuli", "certs", "foreign", "--worker", "other");
  const [{ address }] = (await cluster.api.ask("GET", "/v1/topology")).workers;
  for (const options of [{}, holding(cluster), holding(cluster, "foreign/worker-other")]) {
    assert.equal((await dial(context, address, ECHO, options).send({}).status).code, null);
  }
  const echo = dial(context, address, ECHO, holding(cluster, "certs/worker-other")).send({});
  await eventually(() => echo.received.length === 1);

  // The certificate there is from the right authority, but is a worker's.
  await cluster
    .start(
      "nes-worker",
      "--name",
      "other",
      "--coordinator",
      address,
      ...cluster.credentials("worker-other"),
    )
    .awaitLog(/--credentials/);
});

test("a channel takes rows only from its worker", async (context) => {
  const cluster = await Cluster.start(context, { isSecure: true, workers: [] });
  const edge = holding(cluster, "certs/worker-edge");
  const control = register(context, cluster.address, "edge", edge);
  await control.take(2);
  const [query, { 1: id }] = await Promise.all([
    cluster.api.submit(`SELECT n FROM ${ENDLESS}`),
    acceptQuery(control),
  ]);
  const stolen = dial(
    context,
    cluster.address,
    TRANSFER,
    holding(cluster, "certs/worker-other"),
  ).send({ 1: id });
  assert.equal((await stolen.status).code, PERMISSION_DENIED);

  const socket = await cluster.api.socket(query);
  const batch = Buffer.from([1, 0, 0, 0, 7, 0, 0, 0, 0, 0, 0, 0]);
  dial(context, cluster.address, TRANSFER, edge).send({ 1: id }).send({ 3: 1, 4: batch });
  assert.deepEqual(await eventually(() => rowsOf(socket.events)[0]), { n: 7 });
});

test("another origin cannot drive the coordinator", async (context) => {
  const { api, url } = await Cluster.start(context, {
    flags: ["--allow-origin", "http://Panel.test:3000/"],
  });
  const query = await api.submit(`SELECT n FROM ${ENDLESS} INTO Void()`);
  const { port, origin: own } = new URL(url);
  const strangers = [
    ...["http://other.test", "null", "", "http://127.0.0.1:1", `${own}.other.test`].map(
      (origin) => ({ origin }),
    ),
    { host: `other.test:${port}`, origin: `http://other.test:${port}` },
    { host: `127.0.0.1.other.test:${port}` },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
  ];
  for (const headers of strangers) {
    await api.refuses(403, /origin/, "POST", "/v1/statements", `DROP QUERY ${query}`, headers);
    await api.refuses(403, /origin/, "GET", `/v1/queries/${query}/results`, undefined, headers);
    await assert.rejects(api.socket(query, "", headers), /403/);
  }
  assert.equal(
    (await api.ask("GET", `/v1/queries/${query}`, undefined, { origin: own })).state,
    "running",
  );
  const { status, headers } = await api.call("OPTIONS", "/v1/statements", undefined, {
    origin: "http://panel.test:3000",
  });
  assert.deepEqual(
    [status, headers["access-control-allow-origin"]],
    [200, "http://panel.test:3000"],
  );
});

test("no path leaves --files, or reaches what is the worker's own", async (context) => {
  const cluster = await Cluster.start(context, { workers: [] });
  for (const file of ["outside/a.csv", "files/a.csv", "files/secrets/a.csv"])
    cluster.write(file, "n\n1\n");
  symlinkSync("../outside", cluster.path("files/door"));
  symlinkSync("../outside/a.csv", cluster.path("files/alias.csv"));
  await cluster.addWorker(
    "edge",
    "--files",
    "files",
    "--secrets",
    "files/secrets",
    "--data-dir",
    "files/state",
  );
  const refuses = async (sql, message) =>
    assert.match(
      (await cluster.api.call("POST", "/v1/statements", sql)).body.error.message,
      message,
    );
  for (const path of [
    "../outside/a.csv",
    cluster.path("outside/a.csv"),
    "door/a.csv",
    "alias.csv",
    "door/*.csv",
  ])
    await refuses(`SELECT * FROM '${path}'`, /outside/);
  for (const path of ["../outside/b.csv", "door/b.csv", "alias.csv"])
    await refuses(`SELECT * FROM 'a.csv' INTO File(file_path = '${path}')`, /outside/);
  await refuses("SELECT * FROM 'secrets/a.csv'", /worker itself/);
  await refuses("SELECT * FROM 'a.csv' INTO File(file_path = 'state/b.csv')", /worker itself/);
  assert.ok(!existsSync(cluster.path("outside/b.csv")));
  assert.equal(cluster.read("outside/a.csv"), "n\n1\n");
});

test("secrets come only from --secrets and NES_ variables", async (context) => {
  const cluster = await Cluster.start(context, { workers: ["cloud"] });
  cluster.write("secrets/right", "sesame");
  cluster.write("wrong", "sesame");
  await cluster.addWorker("edge", "--secrets", "secrets", "--downstream", "cloud");
  const errorFor = async (options) => {
    const sql = `SELECT * FROM HTTP(url = '${cluster.url}health', username = 'a', ${options}, SCHEMA(status TEXT))`;
    return (await cluster.api.call("POST", "/v1/statements", sql)).body.error?.message;
  };
  assert.match(await errorFor("host = 'cloud', password_file = 'wrong'"), /--secrets DIR/);
  assert.match(await errorFor("host = 'edge', password_file = '../wrong'"), /outside/);
  assert.match(await errorFor("host = 'edge', password_env = 'HOME'"), /begin with NES_/);
  assert.equal(await errorFor("host = 'edge', password_file = 'right'"), undefined);
});

test("--pages gives only a page's files in that folder", async (context) => {
  const site = new Site(context);
  for (const file of ["secret.json", "pages/index.html", "pages/key.pem", "pages/.hidden.json"])
    site.write(file, "<p>");
  symlinkSync("../secret.json", site.path("pages/link.json"));
  const { api } = await Cluster.start(context, {
    workers: [],
    flags: ["--pages", site.path("pages")],
  });
  assert.equal(await api.ask("GET", "/pages/"), "<p>");
  for (const path of [
    "../secret.json",
    "%2e%2e%2fsecret.json",
    encodeURIComponent(site.path("secret.json")),
    "link.json",
    "key.pem",
    ".hidden.json",
  ]) {
    await api.refuses(404, /no page/, "GET", `/pages/${path}`);
  }
});
