// gRPC by hand, so that a test can send what no proper peer would.
import { readFileSync } from "node:fs";
import http2 from "node:http2";
import { join } from "node:path";
import { ROOT, eventually } from "./processes.js";

export const PROTOCOL_VERSION = Number(
  /kProtocolVersion = (\d+)/.exec(
    readFileSync(join(ROOT, "nes-rpc/control_protocol.h"), "utf8"),
  )[1],
);
export const PERMISSION_DENIED = 7;
export const UNAUTHENTICATED = 16;

function varint(number) {
  const bytes = [];
  let rest = BigInt(number);
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Buffer.from([...bytes, Number(rest)]);
}

/** From an object whose keys are field numbers. */
export function encode(message) {
  if (typeof message === "string" || Buffer.isBuffer(message)) return Buffer.from(message);
  const fields = Object.entries(message).flatMap(([number, value]) => {
    if (typeof value === "number" || typeof value === "bigint")
      return [varint(number * 8), varint(value)];
    const bytes = encode(value);
    return [varint(number * 8 + 2), varint(bytes.length), bytes];
  });
  return Buffer.concat(fields);
}

/** One level, with the last value of each field: a BigInt or a Buffer. */
export function decode(bytes) {
  let at = 0;
  const readVarint = () => {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      value |= BigInt(bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return value;
    }
  };
  const message = {};
  while (at < bytes.length) {
    const key = Number(readVarint());
    const type = key % 8;
    const size = type === 2 ? Number(readVarint()) : { 1: 8, 5: 4 }[type];
    message[key >> 3] = type === 0 ? readVarint() : bytes.subarray(at, (at += size));
  }
  return message;
}

/** Either end of a call. */
export class Call {
  received = [];

  constructor(stream) {
    this.stream = stream;
    let unread = Buffer.alloc(0);
    stream.on("data", (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      while (unread.length >= 5 && unread.length >= 5 + unread.readUInt32BE(1)) {
        const end = 5 + unread.readUInt32BE(1);
        this.received.push(decode(unread.subarray(5, end)));
        unread = unread.subarray(end);
      }
    });
    // The code is null if the connection failed.
    this.status = new Promise((resolve) => {
      for (const event of ["response", "trailers"]) {
        stream.on(event, ({ "grpc-status": code, "grpc-message": message = "" }) => {
          if (code !== undefined)
            resolve({ code: Number(code), message: decodeURIComponent(message) });
        });
      }
      for (const event of ["error", "close"]) stream.on(event, () => resolve({ code: null }));
    });
  }

  send(message) {
    const bytes = encode(message);
    const head = Buffer.alloc(5);
    head.writeUInt32BE(bytes.length, 1);
    this.stream.write(Buffer.concat([head, bytes]));
    return this;
  }

  end() {
    this.stream.end();
    return this;
  }

  /** Takes the first message that has this field. */
  async take(field) {
    const found = await eventually(() => this.received.find((message) => field in message));
    this.received.splice(this.received.indexOf(found), 1);
    return found;
  }
}

/** With TLS if there are such options. */
export function dial(test, address, path, { tls, headers = {} } = {}) {
  const session = http2.connect(`${tls ? "https" : "http"}://${address}`, tls);
  session.on("error", () => {}); // The call has it too.
  test.after(() => session.destroy());
  return new Call(
    session.request({
      ":method": "POST",
      ":path": path,
      "content-type": "application/grpc",
      te: "trailers",
      ...headers,
    }),
  );
}

export function register(test, address, name, options) {
  const registration = { 1: PROTOCOL_VERSION, 2: name, 5: "127.0.0.1:1", 6: 1, 8: 1e9 };
  return dial(test, address, "/nes.proto.WorkerControl/Attach", options).send({ 1: registration });
}

/** Plays the one worker of a query, up to its start. Gives the Prepare command. */
export async function acceptQuery(control) {
  const { 1: number, 2: request } = decode((await control.take(8))[8]);
  const { 1: connector, 2: schema } = decode(request);
  control.send({ 5: { 1: number, 3: { 1: schema, 2: { 1: connector } } } });
  const command = await control.take(3);
  control.send({ 2: { 1: command[1] } });
  await control.take(4);
  return command;
}
