// Too much, and what is malformed.
import assert from "node:assert/strict";
import { once } from "node:events";
import http2 from "node:http2";
import net from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Call, acceptQuery, decode, dial, register } from "./support/grpc.js";
import { Cluster, eventually, numbers } from "./support/processes.js";

const ENDLESS = numbers(1e9, 200);

async function connect(url) {
  const socket = net.connect(new URL(url).port, "127.0.0.1");
  await once(socket, "connect");
  return socket;
}

async function sendRaw(url, bytes) {
  const socket = await connect(url);
  socket.write(bytes);
  return text(socket);
}

test("a request has limits", async (context) => {
  const { api, url } = await Cluster.start(context, { workers: [] });
  const post = "POST /v1/statements HTTP/1.1\r\nHost: localhost\r\n";
  await api.refuses(431, /16 KiB/, "GET", "/v1/queries", undefined, {
    ballast: "x".repeat(20_000),
  });
  assert.match(
    await sendRaw(url, `${post}Content-Length: 9000000\r\n\r\n`),
    /^HTTP.1.1 413[^]*8 MiB/,
  );
  assert.match(
    await sendRaw(url, `${post}Transfer-Encoding: chunked\r\n\r\n900000\r\n`),
    /^HTTP.1.1 413/,
  );
  assert.match(await sendRaw(url, `${post}Content-Length: -1\r\n\r\n`), /^HTTP.1.1 400/);
  assert.match(await sendRaw(url, "\x00\xffSELECT\r\n\r\n"), /^HTTP.1.1 400/);
  assert.match(await sendRaw(url, "GET /v1/queries HTTP/1.0\r\n\r\n"), /^HTTP.1.1 400[^]*Host/);
  await api.refuses(
    400,
    /no JSON object/,
    "POST",
    "/v1/statements",
    `{"sql": ${"[".repeat(100_000)}`,
  );
  await api.ask("GET", "/health");
});

test("connections have a limit", async (context) => {
  const { api, url } = await Cluster.start(context, { workers: [] });
  const idle = [];
  context.after(() => idle.forEach((socket) => socket.destroy()));
  while (idle.length < 512) idle.push(await connect(url));
  await api.refuses(503, /512 connections/, "GET", "/health");
  idle.splice(0, 20).forEach((socket) => socket.destroy());
  await eventually(async () => (await api.call("GET", "/health")).status === 200);
});

test("a WebSocket's messages have a limit, and its pings are answered", async (context) => {
  const { api } = await Cluster.start(context);
  const socket = await api.socket(
    await api.submit(`SELECT n FROM ${ENDLESS} WHERE n < 0 INTO Void()`),
  );
  socket.send("ignored");
  socket.ping();
  await once(socket, "pong");
  socket.send("x".repeat(5000));
  const tooBig = 1009;
  assert.equal(await socket.closed, tooBig);
});

test("a gRPC message has a limit", async (context) => {
  const { address } = await Cluster.start(context, { workers: [] });
  const { status } = dial(context, address, "/nes.proto.Coordinator/Submit")
    .send({ 2: Buffer.alloc(257 << 20) })
    .end();
  assert.match((await status).message, /larger than max/);
});

test("a request that waits for a silent worker does not keep the coordinator from ending", async (context) => {
  const { api, address, coordinator } = await Cluster.start(context, { workers: [] });
  const control = register(context, address, "edge");
  await control.take(2);
  const answered = api.call("POST", "/v1/statements", `SELECT n FROM ${ENDLESS}`).catch(() => {});
  await control.take(8);
  let status;
  coordinator.end().then((given) => (status = given));
  await eventually(() => status === 0);
  await answered;
});

test("a malformed batch is an error", async (context) => {
  const { api, address } = await Cluster.start(context, { workers: [] });
  const control = register(context, address, "edge");
  await control.take(2);
  const [query, { 1: id }] = await Promise.all([
    api.submit(`SELECT n FROM ${ENDLESS}`),
    acceptQuery(control),
  ]);
  dial(context, address, "/nes.proto.Channels/Transfer")
    .send({ 1: id })
    .send({ 3: 1, 4: Buffer.from([200, 0, 0, 0, 1]) });
  assert.match((await api.results(query)).at(-1).query.error, /malformed/i);
  await api.ask("GET", "/health");
});

test("a malformed plan is an error", async (context) => {
  const cluster = await Cluster.start(context, { workers: [] });
  const control = register(context, cluster.address, "edge");
  await control.take(2);
  const [, command] = await Promise.all([
    cluster.api.submit(
      `SELECT COUNT(*) FROM ${ENDLESS} WINDOW TUMBLING(n, SIZE 1 SEC) INTO Void()`,
    ),
    acceptQuery(control),
  ]);
  const plan = decode(command[3])[1];

  const server = http2.createServer().listen(0, "127.0.0.1");
  context.after(() => void server.close());
  await once(server, "listening");
  cluster.start(
    "nes-worker",
    "--name",
    "edge",
    "--coordinator",
    `127.0.0.1:${server.address().port}`,
  );
  const [stream] = await once(server, "stream");
  stream.respond({ ":status": 200, "content-type": "application/grpc" });
  const worker = new Call(stream).send({ 2: {} });
  const errorFor = async (query, bytes) => {
    worker.send({ 1: query, 3: { 1: bytes } });
    return decode((await worker.take(2))[2])[2];
  };

  assert.ok(await errorFor(1, {}));
  for (const [index, word] of ["Generator", "INT64", "COUNT", "Void", "SEQUENCE"].entries()) {
    const damaged = plan.toString("latin1").replace(word, "x".repeat(word.length));
    assert.ok(await errorFor(2 + index, Buffer.from(damaged, "latin1")), word);
  }
  assert.equal(await errorFor(100, plan), undefined);
});
